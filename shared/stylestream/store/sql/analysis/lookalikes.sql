SELECT outfit, distance, city, brand, season, day, toString(codeword) AS style, name
FROM
(
    SELECT
        concat(lower(hex(id)), '/', toString(person)) AS outfit,
        L2Distance(reinterpret(descriptor, 'Array(Int8)'), {descriptor:Array(Int8)}) AS distance,
        city, brand, season, if(city = '', NULL, rows.day) AS day, codeword
    FROM counted_rows AS rows
    ARRAY JOIN descriptors AS descriptor,
        arrayResize(persons, length(descriptors)) AS person,
        arrayResize(codes[{book:UInt32}], length(descriptors)) AS codeword
    WHERE (empty({cities:Array(String)}) AND empty({brands:Array(String)})
            OR city IN {cities:Array(String)}
            OR has(arrayMap(one -> lowerUTF8(one), {brands:Array(String)}), lowerUTF8(brand)))
        AND if(city = '', season IN {seasons:Array(String)},
            rows.day >= {first:Date32} AND rows.day < {end:Date32})
    ORDER BY distance, id, person
    LIMIT {top:UInt32}
) AS nearest
LEFT JOIN (SELECT codeword, name FROM codewords WHERE codebook = {book:UInt32}) AS names USING codeword
ORDER BY distance, outfit
