-- A photo is a copy if a larger one of the same city and second has a perceptual hash within 15
-- bits of its own. Two such hashes agree on one of their 16 bands at least, so of a second with
-- many photos, only those that share a band are compared.
INSERT INTO copy_rows
WITH
    days AS (SELECT arrayJoin({days:Array(Tuple(String, Date32))})),
    day_rows AS (SELECT * FROM photo_rows FINAL WHERE (city, day) IN days),
    -- Most photos have their second to themselves, which is far quicker to tell.
    shared_seconds AS (
        SELECT ifNull(toInt64(taken_at), 0) AS second
        FROM photo_rows
        WHERE (city, day) IN days
        GROUP BY second
        HAVING count() > 1
    ),
    simultaneous AS (
        SELECT city, day, brand, season, taken_at, groupArray(
            (-toInt64(width) * height, photo_id, perceptual_hash)
        ) AS photos, count() > 8 AS is_busy
        FROM day_rows
        WHERE NOT deleted AND width > 0  -- an imported photo has no pixels
            AND ifNull(toInt64(taken_at), 0) IN shared_seconds
        GROUP BY ALL
        HAVING count() > 1
    ),
    alike AS (
        SELECT city, day, arraySort(groupArray(photo)) AS best_first
        FROM simultaneous
        ARRAY JOIN photos AS photo
        ARRAY JOIN range(if(is_busy, 16, 1)) AS band
        GROUP BY city, day, brand, season, taken_at, band, if(is_busy, substring(photo.3, 2 * band + 1, 2), '')
        HAVING count() > 1
    )
SELECT city, day, sum(version), groupUniqArrayArray(found)
FROM
(
    SELECT city, day, toUInt128(version) AS version, CAST([] AS Array(FixedString(16))) AS found
    FROM day_rows
    UNION ALL
    -- Comparing with the best 32 alone keeps a day of blank frames from taking quadratic time.
    SELECT city, day, toUInt128(0), [photo.2]
    FROM (SELECT city, day, best_first, arraySlice(best_first, 1, 32) AS best FROM alike)
    ARRAY JOIN best_first AS photo
    WHERE arrayExists(other -> other < photo AND bitHammingDistance(other.3, photo.3) <= 15, best)
)
GROUP BY city, day
