-- The cities for which the voices, the question or the windows that have ended differ from when
-- they were last judged.
SELECT codebook, city, timezone, stamp
FROM
(
    SELECT codebook, city, timezone,
        cityHash64(
            toString(sum(version)),
            {question:String},
            countIf(toInt64(ends_at) <= {now:Int64}),
            countIf(toInt64(ends_at) + {window_seconds:Int64} <= {now:Int64})
        ) AS stamp
    FROM (SELECT codebook, city, period, window_start, version FROM voice_rows FINAL) AS voices
    JOIN (SELECT codebook, city, period, window_start, ends_at, total FROM window_rows FINAL) AS windows
        USING (codebook, city, period, window_start)
    JOIN cities USING city
    WHERE period = {period:String} AND codebook IN (SELECT codebook FROM shown_codebooks)
    GROUP BY codebook, city, timezone
    HAVING sum(total) > 0 OR (codebook, city) IN (SELECT codebook, city FROM judged_rows)
)
WHERE (codebook, city, stamp) NOT IN (SELECT codebook, city, stamp FROM judged_rows FINAL)
ORDER BY codebook, city
