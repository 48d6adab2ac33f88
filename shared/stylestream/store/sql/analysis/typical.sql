WITH
    latest_days AS (
        SELECT city, day
        FROM
        (
            SELECT city, day, sum(count()) OVER (ORDER BY day DESC, city) - count() AS later
            FROM photo_rows
            WHERE city != '' AND (empty({cities:Array(String)}) OR city IN {cities:Array(String)})
                AND day >= {first:Date32} AND day < {end:Date32}
            GROUP BY city, day
        )
        WHERE later < {most:UInt32}
    ),
    wanted AS (
        SELECT codeword, if({family:Bool}, assumeNotNull(family), codeword) AS style, centroid
        FROM codeword_rows FINAL
        WHERE codebook = {book:UInt32} AND style IN {styles:Array(UInt32)}
    )
SELECT style, arrayMap(one -> one.2, groupArraySorted({count:UInt32})((distance, outfit)))
FROM
(
    SELECT
        style,
        concat(lower(hex(id)), '/', toString(person)) AS outfit,
        L2Distance(reinterpret(descriptor, 'Array(Int8)'), reinterpret(centroid, 'Array(Int8)')) AS distance
    FROM
    (
        SELECT id, person, codeword, descriptor
        FROM counted_rows
        ARRAY JOIN codes[{book:UInt32}] AS codeword,
            arrayResize(persons, length(codes[{book:UInt32}])) AS person,
            arrayResize(descriptors, length(codes[{book:UInt32}])) AS descriptor
        WHERE (city, day) IN (SELECT * FROM latest_days)
    ) AS sightings
    JOIN wanted USING codeword
    ORDER BY distance
    LIMIT 1 BY style, id
)
GROUP BY style
