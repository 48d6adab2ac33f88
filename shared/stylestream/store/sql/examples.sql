-- For each wanted codeword in its window: six outfits, from different photographers first.
SELECT start, codeword,
    arraySlice(arrayDistinct(arrayConcat(
        groupArraySorted(6)(outfits[1]), groupArraySortedArray(6)(outfits)
    )), 1, 6)
FROM
(
    SELECT wanted.1 AS start, codeword, photographer,
        groupArraySorted(6)(concat(lower(hex(id)), '/', toString(person))) AS outfits
    FROM
    (
        SELECT day, id, photographer, persons, codes[{book:UInt32}] AS words
        FROM counted_rows
        WHERE city = {city:String} AND day >= {first:Date32} AND day < {end:Date32}
            AND hasAny(words, {codewords:Array(UInt32)})
    )
    ARRAY JOIN words AS codeword, persons AS person
    ARRAY JOIN arrayFilter(
        one -> one.3 = codeword AND one.1 <= day AND day < one.2,
        {wanted:Array(Tuple(Date32, Date32, UInt32))}
    ) AS wanted
    GROUP BY start, codeword, photographer
)
GROUP BY start, codeword
