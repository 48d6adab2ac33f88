-- These feeds were read to their end, and did not offer these rejects again.
INSERT INTO reject_rows (source_hash, version)
SELECT source_hash, {since:UInt64}
FROM reject_rows FINAL
WHERE version < {since:UInt64} AND has({feeds:Array(String)}, feed) AND has({reasons:Array(String)}, reason)
