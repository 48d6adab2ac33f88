SELECT toString(codeword), kind
FROM ftd
WHERE city = {city:String} AND period = {period:String} AND window_start = {start:Date32}
    AND codebook = {book:UInt32}
