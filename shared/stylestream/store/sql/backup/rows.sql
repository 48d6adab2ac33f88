-- One query sees a table at one moment. FINAL, since the order of the inserts is not kept.
-- MessagePack within JSON lines, which are what the holder of an embedded store streams.
SELECT base64Encode(formatRow('MsgPack', *)) AS packed
FROM {table:Identifier}
SETTINGS final = 1, max_block_size = 2048, max_threads = 2
