-- The version of what is forgotten, and the retention. One query, since every batch asks.
SELECT
    max(version),
    (SELECT toUInt32(argMax(value, version)) FROM setting_rows WHERE name = 'retention_days')
FROM forgotten_rows
