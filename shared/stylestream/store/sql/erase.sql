-- A deleted row stays in each photo's place: a rollup's version must only ever grow. Its own
-- leaves room for a recoding that is under way.
INSERT INTO photo_rows (city, day, photo_id, version, deleted)
SELECT city, day, photo_id, greatest(max(version) + 1000, {batch:UInt64}), true
FROM doomed_rows
WHERE batch = {batch:UInt64}
GROUP BY city, day, photo_id;

INSERT INTO thumbnail_rows
SELECT DISTINCT photo_id, person, ''
FROM thumbnail_rows
WHERE photo_id IN (SELECT photo_id FROM doomed_rows WHERE batch = {batch:UInt64});

-- Of every photo that has no row left, since an erased one may have had earlier versions.
INSERT INTO offer_rows (source_hash, photo_id, offered_at)
SELECT source_hash, photo_id, offered_at + 1
FROM offer_rows FINAL
WHERE notEmpty(perceptual_hash) AND photo_id IN (
    SELECT photo_id
    FROM photo_rows
    WHERE photo_id IN (SELECT photo_id FROM photo_rows WHERE deleted)
    GROUP BY photo_id
    HAVING argMax(deleted, (version, NOT deleted))
);

INSERT INTO alert_rows
WITH
    gone AS (SELECT lower(hex(photo_id)) FROM doomed_rows WHERE batch = {batch:UInt64}),
    arrayFilter(one -> substring(one, 1, 32) NOT IN gone, alert.examples) AS left
SELECT * REPLACE (left AS examples, alert.version + 1 AS version)
FROM alert_rows AS alert FINAL
WHERE length(left) < length(alert.examples);
