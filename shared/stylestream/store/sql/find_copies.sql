-- A photo is a copy if a larger one of the same city and second has a perceptual hash within 15
-- bits of its own. Two such hashes agree on one of their 16 bands at least, so only photos that
-- share a band are compared.
INSERT INTO copy_rows
WITH
    day_rows AS (
        SELECT *
        FROM photo_rows FINAL
        WHERE (city, day) IN (SELECT arrayJoin({days:Array(Tuple(String, Date32))}))
    ),
    simultaneous AS (
        SELECT city, day, brand, season, taken_at, groupArray(
            (-toInt64(width) * height, photo_id, perceptual_hash)
        ) AS photos
        FROM day_rows
        WHERE NOT deleted AND width > 0  -- an imported photo has no pixels
        GROUP BY ALL
        HAVING count() > 1
    ),
    alike AS (
        SELECT city, day, arraySort(groupArray(photo)) AS best_first
        FROM simultaneous
        ARRAY JOIN photos AS photo
        ARRAY JOIN range(16) AS band
        GROUP BY city, day, brand, season, taken_at, band, substring(photo.3, 2 * band + 1, 2)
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
