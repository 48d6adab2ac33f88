SELECT
    city, day, stamp, timezone, rows, year_rows,
    stamp != rolled.rolled_stamp AS changed,
    NOT hasAll([0, {coding:UInt32}], codings) AS stale
FROM
(
    SELECT
        city,
        day,
        sum(cityHash64(photo_id, version, deleted)) AS stamp,
        count() AS rows,
        sum(rows) OVER (PARTITION BY city, toYear(day)) AS year_rows,
        groupUniqArray(coding) AS codings
    FROM photo_rows
    GROUP BY city, day
) AS days
LEFT JOIN (SELECT city, day, stamp AS rolled_stamp, coding FROM rolled_day_rows FINAL) AS rolled
    USING (city, day)
LEFT JOIN cities USING city
WHERE changed OR rolled.coding != {coding:UInt32}
ORDER BY city, day
