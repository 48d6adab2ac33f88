SELECT photo_id, perceptual_hash
FROM offer_rows
WHERE notEmpty(perceptual_hash) AND photo_id IN (
    SELECT toFixedString(substring(base64Decode({ids:String}), 16 * number + 1, 16), 16)
    FROM numbers({count:UInt32})
)
