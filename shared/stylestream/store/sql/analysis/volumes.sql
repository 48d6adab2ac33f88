SELECT codebook, if(name = '', toString(codebook), name) AS name, city, sightings
FROM
(
    SELECT codebook, city, sum(total) AS sightings
    FROM shown_window_rows
    WHERE period = 'year' AND total > 0
    GROUP BY codebook, city
) AS volumes
LEFT JOIN codebook_names USING codebook
ORDER BY sightings DESC, city
SETTINGS prefer_column_name_to_alias = 1
