-- The photos that the rules in the table `rules` name. Other statements include this.
named AS (
    WITH (SELECT groupArray(concat(key, '/')) FROM rules WHERE kind = 'source') AS folders
    SELECT city, day, brand, season, taken_at, photo_id, perceptual_hash, width
    FROM photo_rows FINAL
    WHERE NOT deleted AND (
        photo_id IN (SELECT toFixedString(unhex(if(kind = 'photo', key, '')), 16) FROM rules WHERE kind = 'photo')
        OR photographer IN (SELECT toUInt64OrZero(key) FROM rules WHERE kind = 'photographer')
        OR arrayExists(
            folder -> startsWith(concat(source, '/'), folder) OR startsWith(concat(feed, '/'), folder),
            folders
        )
    )
)
