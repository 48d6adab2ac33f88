-- A voice is a photographer, on the first day that they show a subject in a window. Counting so
-- would mute a feed with few photographers or none named, so there each photo is a voice. So it is
-- for a photographer who is a large part of the feed on most of its days.
WITH
    seen AS (
        SELECT
            {first:Date32} + roundDown(toInt32(day) - toInt32({first:Date32}), {starts:Array(Int32)}) AS start,
            day, id, photographer, five_styles, own_styles, codes[{book:UInt32}] AS words
        FROM counted_rows
        WHERE city = {city:String} AND day >= {first:Date32} AND day < {end:Date32}
            AND notEmpty(words)
    ),
    by_photo AS (
        SELECT start, photographer
        FROM
        (
            SELECT start, photographer, count() AS photos, uniqExact(day) AS days,
                sum(photos) OVER whole AS all_photos, count() OVER whole AS photographers,
                uniqExactMerge(uniqExactState(day)) OVER whole AS all_days
            FROM seen
            GROUP BY start, photographer
            WINDOW whole AS (PARTITION BY start)
        )
        WHERE photographer = 0 OR photographers < {few:UInt32}
            OR (3 * photos >= all_photos AND 2 * days >= all_days)
    ),
    (
        SELECT (groupArray(codeword), groupArray(toInt64(assumeNotNull(family))))
        FROM codeword_rows FINAL
        WHERE codebook = {book:UInt32}
    ) AS kin
SELECT start, level, groupArray(subject), groupArray(daily.1), groupArray(daily.2), groupArray(named)
FROM
(
    SELECT start, level, subject, sumMap([toInt32(day) - toInt32(start)], [1]) AS daily,
        uniqExactIf(who, who != 0) AS named
    FROM
    (
        SELECT start, shown.1 AS level, shown.2 AS subject, min(seen.day) AS day,
            any(photographer) AS who
        FROM seen
        ARRAY JOIN arrayConcat(
            arrayMap(word -> (0, toInt64(word)), words),
            arrayMap(word -> (1, transform(word, kin.1, kin.2, -1)), if({families:Bool}, words, [])),
            arrayMap(
                shares -> (2, toInt64(indexOf(shares, arrayMax(shares))) - 1),
                arrayFilter(shares -> notEmpty(shares), if({own_labels:Bool},
                    arrayMap(own -> mapValues(own), own_styles), five_styles))
            )
        ) AS shown
        GROUP BY start, level, subject,
            if((start, photographer) IN (SELECT * FROM by_photo), cityHash64(id), photographer)
    )
    GROUP BY start, level, subject
    ORDER BY subject
)
GROUP BY start, level
