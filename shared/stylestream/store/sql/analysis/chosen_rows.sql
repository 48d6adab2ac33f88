SELECT *, codes[{book:UInt32}] AS words
FROM counted_rows
WHERE city != '' AND (empty({cities:Array(String)}) OR city IN {cities:Array(String)})
    AND day >= {first:Date32} AND day < {end:Date32}
