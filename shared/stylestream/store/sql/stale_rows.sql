-- Whole rows, in the form in which they are inserted, that other codebooks coded.
SELECT * REPLACE (
    toInt32(day) AS day, toInt64(taken_at) AS taken_at, toInt64(local_time) AS local_time
)
FROM
(
    SELECT *
    FROM photo_rows FINAL
    WHERE (city, day) IN (SELECT arrayJoin({days:Array(Tuple(String, Date32))}))
        AND cityHash64(photo_id) % {parts:UInt32} = {part:UInt32}
        AND coding NOT IN (0, {coding:UInt32})
)
