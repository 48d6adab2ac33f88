-- What the models saw in these photos: all that a move to another city or day keeps.
SELECT
    photo_id, width, height, perceptual_hash, detected,
    coding, codes, persons, boxes, descriptors, five_styles, own_styles, codebook
FROM photo_rows
WHERE NOT deleted AND (city, day, photo_id) IN (
    SELECT filed.1, filed.2, toFixedString(unhex(filed.3), 16)
    FROM (SELECT arrayJoin({filings:Array(Tuple(String, Date32, String))}) AS filed)
)
