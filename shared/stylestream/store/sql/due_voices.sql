-- The windows that have changed since their voices were counted. A few late photos in a large one
-- wait for more: until a thousandth of it has changed, or some codeword by a quarter of its noise.
WITH
    changed AS (
        SELECT codebook, city, window_start
        FROM window_rows FINAL
        WHERE period = {period:String} AND codebook IN (SELECT codebook FROM shown_codebooks)
            AND (codebook, city, window_start, version) NOT IN (
                SELECT codebook, city, window_start, version FROM voice_rows FINAL
                WHERE period = {period:String}
            )
    )
SELECT codebook, city, window_start, version, total
FROM
(
    SELECT * FROM window_rows FINAL
    WHERE period = {period:String} AND (codebook, city, window_start) IN changed
) AS windows
LEFT JOIN
(
    SELECT codebook, city, window_start, codewords AS old_codewords, counts AS old_counts
    FROM voice_rows FINAL
    WHERE period = {period:String} AND (codebook, city, window_start) IN changed
) AS counted USING (codebook, city, window_start)
WHERE total < 1000 OR codewords != old_codewords
    OR 1000 * arraySum(arrayMap((now, old) -> abs(now - old), counts, arrayResize(old_counts, length(counts))) AS moves) > total
    OR arrayExists((move, now) -> 4 * move > sqrt(now), moves, counts)
ORDER BY codebook, city, window_start
