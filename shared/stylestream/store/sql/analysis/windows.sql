SELECT period, arrayReverseSort(groupUniqArray(window_start)) AS starts
FROM window_rows FINAL
WHERE total > 0 AND (empty({cities:Array(String)}) OR city IN {cities:Array(String)})
GROUP BY period
