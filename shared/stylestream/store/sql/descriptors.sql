SELECT descriptor, arrayResize(if(empty(own), five, mapValues(own)), {width:UInt32})
FROM (SELECT * FROM counted_rows WHERE codebook = 0)
ARRAY JOIN descriptors AS descriptor, five_styles AS five,
    arrayResize(own_styles, length(persons)) AS own
WHERE (city, day) IN (SELECT arrayJoin({days:Array(Tuple(String, Date32))}))
    AND cityHash64(id, {seed:UInt64}) / 0xFFFFFFFFFFFFFFFF <= {share:Float64}
ORDER BY city, day, id
