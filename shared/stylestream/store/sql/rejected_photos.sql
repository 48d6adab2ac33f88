-- Without FINAL, since covering a row that was replaced does no harm.
SELECT source_hash, version
FROM reject_rows
WHERE photo_id != '' AND photo_id IN (
    SELECT lower(hex(substring(base64Decode({ids:String}), 16 * number + 1, 16)))
    FROM numbers({count:UInt32})
)
