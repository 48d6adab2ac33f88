-- The codewords that changed most, in each city's latest window that has an FTD, or in the
-- window that starts on the given day.
WITH
    chosen AS (
        SELECT city, max(window_start) AS window_start
        FROM style_mix AS mix
        WHERE period = {period:String}
            AND has(['', city], {city:String})
            AND coalesce(mix.window_start = {start:Nullable(Date32)}, true)
            AND (city, mix.window_start) IN (
                SELECT city, window_end FROM shown_window_rows
                WHERE period = {period:String} AND total > 0
            )
        GROUP BY city
    )
SELECT
    city, period, window_start, kind, codebook, codeword, name, share, previous_share, delta,
    sightings, window_sightings, previous_window_sightings, provisional
FROM ftd
JOIN codewords USING (codebook, codeword)
WHERE period = {period:String}
    AND (city, window_start) IN (SELECT * FROM chosen)
    AND kind != 'steady'
ORDER BY city, kind, abs(delta) DESC, codeword
LIMIT {top:UInt32} BY city, kind
