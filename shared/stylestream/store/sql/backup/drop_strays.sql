-- The thumbnails of photos that came while the backup was written, and so are not in it.
INSERT INTO thumbnail_rows (photo_id, person, jpeg)
SELECT DISTINCT photo_id, person, ''
FROM thumbnail_rows
WHERE photo_id NOT IN (
    SELECT photo_id FROM photo_rows WHERE photo_id IN (SELECT photo_id FROM thumbnail_rows)
)
