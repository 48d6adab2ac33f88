-- For each period, the usual size and the number of the largest city's windows.
SELECT period, argMax(usual, volume) AS usual, argMax(windows, volume) AS windows
FROM
(
    SELECT period, medianExact(total) AS usual, count() AS windows, (sum(total), city) AS volume
    FROM (
#include analysis/chosen_windows
    )
    WHERE period != 'week'
    GROUP BY period, city
)
GROUP BY period
