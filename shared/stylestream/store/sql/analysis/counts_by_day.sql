-- For dates that cut through the rolled-up windows.
WITH windows AS (
    SELECT
        city, min(day) AS window_start, toDateTime64(0, 0) AS ends_at,
        sumMap(words, arrayMap(word -> toUInt64(1), words)).1 AS codewords,
        sumMap(words, arrayMap(word -> toUInt64(1), words)).2 AS counts,
        mapValues(mapSort(uniqExactMap(mapFromArrays(words, arrayMap(word -> photographer, words)))))
            AS voices
    FROM (
#include analysis/chosen_rows
    )
    WHERE notEmpty(words)
    GROUP BY city, toYYYYMM(day)
)
#include analysis/binned
