-- For each style, the outfits that are the last to lose their thumbnails: see `thin_thumbnails`.
WITH
    assumeNotNull((
        SELECT (groupArray(codeword), groupArray(if({family:Bool}, assumeNotNull(family), codeword)))
        FROM codeword_rows FINAL
        WHERE codebook = {book:UInt32}
            AND if({family:Bool}, family, codeword) IN {styles:Array(UInt32)}
    )) AS kin,
    months AS (
        SELECT city, window_start, window_end, style,
            row_number() OVER (PARTITION BY style, city ORDER BY window_start DESC) AS in_place
        FROM (
#include analysis/chosen_windows
            AND period = 'month'
        )
        ARRAY JOIN arrayDistinct(arrayMap(
            word -> transform(word, kin.1, kin.2, toUInt32(0)),
            arrayFilter(word -> has(kin.1, word), codewords)
        )) AS style
        ORDER BY in_place, window_start DESC, xxHash32(city)
        LIMIT {count:UInt32} BY style
    ),
    days AS (
        SELECT city, window_start + arrayJoin(range(dateDiff('day', window_start, window_end)))
        FROM months
    )
SELECT style, arrayMap(
    one -> concat(lower(hex(one.3)), '/', toString(one.4)),
    groupArraySorted({count:UInt32})((in_month, turn, id, person))
)
FROM
(
    SELECT transform(word, kin.1, kin.2, toUInt32(0)) AS style, id, person,
        row_number() OVER (PARTITION BY word, city, toYYYYMM(day) ORDER BY id, person) AS in_month,
        (dense_rank() OVER (PARTITION BY word, city ORDER BY toYYYYMM(day) DESC), -toYYYYMM(day), xxHash32(city))
            AS turn
    FROM (
#include analysis/chosen_rows
        AND (city, day) IN days
    )
    ARRAY JOIN words AS word, arrayResize(persons, length(words)) AS person
    WHERE has(kin.1, word)
)
GROUP BY style
