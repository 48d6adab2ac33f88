SELECT city, day, stamp, timezone
FROM
(
    SELECT city, day, sum(cityHash64(photo_id, version, deleted)) AS stamp
    FROM photo_rows
    GROUP BY city, day
) AS days
LEFT JOIN cities USING city
WHERE (city, day, stamp) NOT IN (SELECT city, day, stamp FROM rolled_day_rows FINAL)
ORDER BY city, day
