-- From `windows`, each style's sightings and voices. A style is a codeword, or else its family.
SELECT
    city,
    min(start) AS window_start,
    CAST(max(ends_at) > now() AS Bool) AS provisional,
    sum(arraySum(counts)) AS total,
    sum(arraySum(heard)) AS all_voices,
    sumMap(
        arrayFilter((one, keep) -> keep, styles, kept),
        arrayFilter((one, keep) -> keep, counts, kept),
        arrayFilter((one, keep) -> keep, heard, kept)
    ) AS bins
FROM
(
    WITH assumeNotNull((
        SELECT (groupArray(toInt64(codeword)), groupArray(toInt64(ifNull(family, codeword))))
        FROM codeword_rows FINAL
        WHERE codebook = {book:UInt32} AND {family:Bool}
    )) AS kin
    SELECT
        city, window_start AS start, ends_at, counts,
        -- How often a photographer usually shows a codeword. A shoot does not move the median.
        arrayReduce('medianExactWeighted', arrayMap((n, voice) -> n / voice, counts, voices), voices)
            AS repeats,
        arrayMax(voices) AS most,
        arrayMap((n, voice) -> multiIf(
            repeats <= 2 AND most > 2, toFloat64(voice),
            most >= 10, least(n / repeats, 2. * voice),
            toFloat64(n)
        ), counts, voices) AS heard,
        arrayMap(
            word -> if({family:Bool}, transform(toInt64(word), kin.1, kin.2, toInt64(0)), toInt64(word)),
            codewords
        ) AS styles,
        arrayMap(style -> {only:Int64} < 0 OR style = {only:Int64}, styles) AS kept
    FROM windows
)
GROUP BY city, if({pooled:Bool}, 0, toInt32(start))
ORDER BY city, window_start
