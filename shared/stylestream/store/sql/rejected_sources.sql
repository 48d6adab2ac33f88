SELECT source_hash
FROM reject_rows FINAL
WHERE source_hash IN {hashes:Array(UInt64)} AND reason != ''
