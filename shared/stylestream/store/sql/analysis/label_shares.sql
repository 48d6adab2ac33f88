SELECT city, window_start, style, assumeNotNull(mean) AS share, sightings AS outfits, provisional
FROM style_mix
ARRAY JOIN mapKeys(styles) AS style, mapValues(styles) AS mean
WHERE period = {period:String} AND mean IS NOT NULL
    AND (empty({cities:Array(String)}) OR city IN {cities:Array(String)})
    AND window_end > {first:Date32} AND window_start < {end:Date32}
ORDER BY city, window_start, indexOf(mapKeys(styles), style)
