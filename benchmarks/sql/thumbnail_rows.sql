INSERT INTO thumbnail_rows
SELECT photo_id, arrayJoin(persons), randomString({size:UInt32})
FROM photo_rows
WHERE coding != 0
SETTINGS max_block_size = 8192
