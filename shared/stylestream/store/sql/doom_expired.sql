INSERT INTO doomed_rows
SELECT {batch:UInt64}, city, day, photo_id, version
FROM photo_rows FINAL
WHERE NOT deleted AND city != '' AND day < {first_kept:Date32}
