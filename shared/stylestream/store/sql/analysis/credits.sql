SELECT lower(hex(photo_id)), credit, licence, page
FROM photo_rows FINAL
WHERE NOT deleted AND credit != '' AND (city, day, photo_id) IN (
    SELECT city, day, photo_id FROM photo_rows
    WHERE photo_id IN (SELECT toFixedString(unhex(arrayJoin({ids:Array(String)})), 16))
)
