-- With their re-saved copies, which would otherwise be counted in their place.
INSERT INTO forgotten_rows
WITH rules AS (SELECT {kind:String} AS kind, {key:String} AS key),
#include matching
SELECT DISTINCT 'photo', lower(hex(other.photo_id)), {cause:String}, true, {version:UInt64}
FROM
(
    SELECT city, day, brand, season, taken_at, photo_id, perceptual_hash, width
    FROM photo_rows
    WHERE NOT deleted AND (city, day) IN (SELECT city, day FROM named)
) AS other
JOIN named ON named.city = other.city AND named.day = other.day
    AND named.brand = other.brand AND named.season = other.season
    AND named.taken_at IS NOT DISTINCT FROM other.taken_at
    AND if(named.width = 0, hex(named.photo_id), '') = if(other.width = 0, hex(other.photo_id), '')
WHERE bitHammingDistance(named.perceptual_hash, other.perceptual_hash) <= 15
