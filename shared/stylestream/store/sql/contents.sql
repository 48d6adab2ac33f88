-- What the models saw in these photos: all that a move to another city or day keeps.
SELECT
    photo_id, width, height, perceptual_hash, detected,
    coding, codes, persons, boxes, descriptors, five_styles, own_styles, codebook
#include filed_rows
