SELECT photo_id, perceptual_hash
FROM offer_rows
WHERE notEmpty(perceptual_hash) AND photo_id IN (
#include packed_ids
)
