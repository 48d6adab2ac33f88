INSERT INTO reject_rows (source_hash, version)
SELECT source_hash, version + 1
FROM reject_rows FINAL
WHERE reason != '' AND (
    version < {before:UInt64}
    OR photo_id IN (SELECT key FROM forgotten WHERE kind = 'photo')
    OR arrayExists(
        folder -> startsWith(concat(source, '/'), folder) OR startsWith(concat(feed, '/'), folder),
        {folders:Array(String)}
    )
)
