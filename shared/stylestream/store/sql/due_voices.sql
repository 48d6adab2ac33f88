SELECT codebook, city, window_start, version, total
FROM window_rows FINAL
WHERE period = {period:String} AND codebook IN (SELECT codebook FROM shown_codebooks)
    AND (codebook, city, window_start, version) NOT IN (
        SELECT codebook, city, window_start, version FROM voice_rows FINAL
        WHERE period = {period:String}
    )
ORDER BY codebook, city, window_start
