-- Every command reads `migrations` first, so none can open the store while this stands for it.
CREATE OR REPLACE VIEW migrations (number UInt32) AS
SELECT toUInt32(throwIf(number = 0, 'the restore of this store has not ended. If it was killed, restore into a new folder or database')) AS number
FROM numbers(1)
