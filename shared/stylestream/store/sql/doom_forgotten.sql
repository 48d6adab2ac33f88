INSERT INTO doomed_rows
WITH rules AS (SELECT kind, key FROM forgotten),
#include matching
SELECT {batch:UInt64}, city, day, photo_id, version
FROM photo_rows
WHERE NOT deleted AND photo_id IN (SELECT photo_id FROM named)
