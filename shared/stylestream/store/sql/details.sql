-- What was said of these photos, oldest row first.
SELECT
    photo_id, city, day, version, facts_hash, said_at, perceptual_hash,
    toInt64(taken_at), toInt64(local_time), photographer, source, feed, licence, credit, page,
    brand, season, sportive
#include filed_rows
ORDER BY version
