SELECT window_start, codewords, counts
FROM window_rows FINAL
WHERE codebook = {book:UInt32} AND city = {city:String} AND period = {period:String}
    AND window_start >= {first:Date32} AND window_start < {end:Date32}
