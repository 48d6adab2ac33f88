-- The latest of each source: a camera's file brings new ones without end.
SELECT source_hash, offered_at, photo_id, perceptual_hash
FROM offer_rows FINAL
WHERE source_hash IN {hashes:Array(UInt64)} AND notEmpty(perceptual_hash)
ORDER BY offered_at DESC
LIMIT 32 BY source_hash
