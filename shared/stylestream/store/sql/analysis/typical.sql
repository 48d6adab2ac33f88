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
SELECT style, arrayMap(one -> one.3, groupArraySorted({count:UInt32})((repeat, distance, outfit)))
FROM
(
    -- A repost, or another frame of a shoot, comes after all the others.
    SELECT style, outfit, distance, greatest(
        row_number() OVER (PARTITION BY style, look ORDER BY distance, outfit),
        row_number() OVER (PARTITION BY style, shoot ORDER BY distance, outfit)
    ) AS repeat
    FROM (
        SELECT
            style, cityHash64(descriptor) AS look, shoot,
            concat(lower(hex(id)), '/', toString(person)) AS outfit,
            L2Distance(reinterpret(descriptor, 'Array(Int8)'), reinterpret(centroid, 'Array(Int8)')) AS distance
        FROM
        (
            SELECT id, person, codeword, descriptor,
                if(photographer = 0, cityHash64(id), cityHash64(photographer, day)) AS shoot
            FROM counted_rows
            ARRAY JOIN codes[{book:UInt32}] AS codeword,
                arrayResize(persons, length(codes[{book:UInt32}])) AS person,
                arrayResize(descriptors, length(codes[{book:UInt32}])) AS descriptor
            WHERE (city, day) IN (SELECT * FROM latest_days)
        ) AS sightings
        JOIN wanted USING codeword
        ORDER BY distance, outfit
        LIMIT 400 BY style
    )
)
GROUP BY style
