-- The street sightings with descriptors that came last, whenever they were taken.
WITH latest AS (
    SELECT city, day, photo_id FROM photo_rows
    WHERE city != '' AND coding != 0
    ORDER BY version DESC
    LIMIT {most:UInt32}
)
SELECT
    descriptor, arrayResize(if(empty(own), five, mapValues(own)), {width:UInt32}),
    photographer, cityHash64(city, day)
FROM (SELECT * FROM counted_rows WHERE (city, day, id) IN (SELECT * FROM latest) AND codebook = 0)
ARRAY JOIN descriptors AS descriptor, five_styles AS five,
    arrayResize(own_styles, length(persons)) AS own
ORDER BY version DESC, id
LIMIT {most:UInt32}
