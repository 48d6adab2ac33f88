-- Each table's columns, as an insert takes them.
SELECT table, arrayMap(one -> one.2, arraySort(groupArray((position, concat(name, ' ', type)))))
FROM system.columns
WHERE database = currentDatabase() AND default_kind IN ('', 'DEFAULT') AND table IN (
    SELECT name FROM system.tables WHERE database = currentDatabase() AND engine LIKE '%MergeTree'
)
GROUP BY table
ORDER BY table
