-- Those of the sources that have brought more than one photo.
SELECT source_hash
FROM offer_rows
WHERE source_hash IN {hashes:Array(UInt64)}
GROUP BY source_hash
HAVING min(photo_id) != max(photo_id)
