SELECT city, day, count()
FROM photo_rows
WHERE city != '' AND (empty({cities:Array(String)}) OR city IN {cities:Array(String)})
    AND day >= {first:Date32} AND day < {end:Date32}
GROUP BY city, day
ORDER BY city, day
