-- The windows that the dates touch.
SELECT *
FROM window_rows FINAL
WHERE codebook = {book:UInt32} AND total > 0
    AND (empty({cities:Array(String)}) OR city IN {cities:Array(String)})
    AND window_end > {first:Date32} AND window_start < {end:Date32}
