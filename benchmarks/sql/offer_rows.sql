INSERT INTO offer_rows
SELECT cityHash64(photo_id), photo_id, version, toFixedString(substring(perceptual_hash, 1, 8), 8)
FROM photo_rows
SETTINGS min_insert_block_size_rows = 0, min_insert_block_size_bytes = 250000000
