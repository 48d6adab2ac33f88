SELECT concat(lower(hex(photo_id)), '/', toString(person)), jpeg
FROM thumbnail_rows FINAL
WHERE notEmpty(jpeg) AND (photo_id, person) IN (
    SELECT toFixedString(unhex(one.1), 16), one.2
    FROM (SELECT arrayJoin({wanted:Array(Tuple(String, UInt16))}) AS one)
)
