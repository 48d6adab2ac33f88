-- For each alert, its subject's share in the windows around it.
WITH
    wanted AS (
        SELECT one.1 AS id, one.2 AS city, one.3 AS period, one.4 AS codebook, one.5 AS words,
            one.6 AS label, one.7 AS raised
        FROM (SELECT arrayJoin({wanted:Array(Tuple(String, String, String, UInt32, Array(UInt32), UInt32, Date32))}) AS one)
    )
SELECT id, arraySort(groupArray((window_start, share)))
FROM
(
    WITH if(empty(own_style_sums), style_sums, mapValues(own_style_sums)) AS sums
    SELECT id, window_start, if(
        label > 0,
        sums[label] / greatest(arraySum(sums), 1),
        arraySum(arrayFilter((count, word) -> has(words, word), counts, codewords)) / total
    ) AS share
    FROM
    (
        SELECT * FROM window_rows FINAL
        WHERE total > 0 AND (city, period, codebook) IN (SELECT city, period, codebook FROM wanted)
    ) AS windows
    JOIN wanted USING (city, period, codebook)
    WHERE window_start >= raised - INTERVAL 18 MONTH AND window_start <= raised + INTERVAL 2 YEAR
)
GROUP BY id
