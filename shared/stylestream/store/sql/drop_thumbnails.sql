INSERT INTO thumbnail_rows
SELECT DISTINCT photo_id, person, ''
FROM thumbnail_rows
WHERE photo_id IN (SELECT toFixedString(unhex(arrayJoin({ids:Array(String)})), 16))
