-- Where these photos are, or were. FINAL cannot use the projection, so argMax stands in for it.
SELECT photo_id, city, day, max(version) AS newest, argMax(facts_hash, version), argMax(deleted, version)
FROM photo_rows
WHERE photo_id IN (
#include packed_ids
)
GROUP BY photo_id, city, day
