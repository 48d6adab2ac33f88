SELECT toString(minute) AS time, sum(photos) AS photos, sum(sightings) AS sightings, sum(rejects) AS rejects
FROM intake_rows
WHERE minute > (SELECT max(minute) FROM intake_rows) - INTERVAL 3 HOUR
GROUP BY minute
ORDER BY minute
