SELECT city, country, latitude, longitude, photos, sightings, first_month, last_month, firing, reason AS too_little_for_alerts
FROM
(
    SELECT city, sum(photos) AS photos, sum(outfits) AS sightings,
        min(window_start) AS first_month, max(window_start) AS last_month
    FROM window_rows AS windows FINAL
    WHERE period = 'month' AND windows.photos > 0 AND codebook = (SELECT codebook FROM own_codebook)
    GROUP BY city
) AS volumes
JOIN cities USING city
LEFT JOIN (SELECT city, count() AS firing FROM alerts WHERE state = 'firing' GROUP BY city) AS alerted USING city
LEFT JOIN (SELECT city, min(reason) AS reason FROM verdicts GROUP BY city) AS judged USING city
ORDER BY sightings DESC, city
