SELECT
    photos + runway_photos AS photos,
    sightings + runway_sightings AS sightings,
    runway_photos,
    cities,
    (SELECT sum(length(copies)) FROM copy_rows FINAL) AS copies,
    (SELECT count() FROM rejects) AS rejects,
    (SELECT count() FROM alerts WHERE state = 'firing') AS alerts_firing,
    (SELECT count() FROM outbox_rows FINAL WHERE NOT sent) AS notifications_waiting,
    (SELECT codebook FROM own_codebook) AS codebook,
    (SELECT count() FROM codewords) AS codewords,
    (SELECT argMin(synthetic, created_at) FROM origin_rows) AS synthetic,
    (SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = currentDatabase())
        AS bytes_on_disk
FROM
(
    SELECT sum(photos) AS photos, sum(outfits) AS sightings, uniqExactIf(city, windows.photos > 0) AS cities
    FROM window_rows AS windows FINAL
    WHERE period = 'year' AND codebook = (SELECT codebook FROM own_codebook)
) AS streets,
(SELECT count() AS runway_photos, sum(length(persons)) AS runway_sightings FROM counted_rows WHERE city = '') AS runways
SETTINGS prefer_column_name_to_alias = 1
