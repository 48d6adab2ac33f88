-- Where these photos are, or were. FINAL cannot use the projection, so argMax stands in for it.
SELECT photo_id, city, day, max(version) AS newest, argMax(facts_hash, version), argMax(deleted, version)
FROM photo_rows
WHERE photo_id IN (
    SELECT toFixedString(substring(base64Decode({ids:String}), 16 * number + 1, 16), 16)
    FROM numbers({count:UInt32})
)
GROUP BY photo_id, city, day
