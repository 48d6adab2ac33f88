SELECT city, max(window_start), argMax(least(total, total_before), window_start) AS size
FROM (
#include analysis/chosen_windows
) AS windows
JOIN
(
    SELECT city, window_end AS window_start, total AS total_before
    FROM window_rows FINAL
    WHERE period = {period:String} AND codebook = {book:UInt32} AND total > 0
) AS before USING (city, window_start)
WHERE period = {period:String}
GROUP BY city
ORDER BY size DESC, city
