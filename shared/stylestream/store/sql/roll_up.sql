INSERT INTO window_rows
WITH
    window_days AS (
        SELECT
            wanted.1 AS city,
            wanted.2 AS period,
            wanted.3 AS window_start,
            wanted.4 AS window_end,
            wanted.5 AS ends_at,
            window_start + arrayJoin(range(dateDiff('day', window_start, window_end))) AS day
        FROM (SELECT arrayJoin({windows:Array(Tuple(String, String, Date32, Date32, Int64))}) AS wanted)
    ),
    day_copies AS (
        SELECT * FROM copy_rows FINAL WHERE (city, day) IN (SELECT city, day FROM window_days)
    ),
    -- The lists of copies are an input too, so their versions count.
    inputs AS (
        SELECT
            city,
            day,
            toUInt128(version) AS input_version,
            NOT deleted AND (day, photo_id) NOT IN (SELECT day, arrayJoin(copies) FROM day_copies)
                AS counted,
            length(persons) AS people,
            photographer,
            codes[{book:UInt32}] AS words,
            five_styles,
            own_styles
        FROM photo_rows FINAL
        WHERE (city, day) IN (SELECT city, day FROM window_days)
        UNION ALL
        SELECT city, day, version, false, 0, 0, [], [], [] FROM day_copies
    ),
    -- Each day is summed once, for all the windows that hold it.
    days AS (
        SELECT
            city,
            day,
            sum(input_version) AS day_version,
            countIf(counted) AS day_photos,
            sumIf(people, counted) AS day_outfits,
            sumIf(arrayCount(five -> notEmpty(five), five_styles), counted) AS day_styled,
            sumForEachArrayIf(five_styles, counted) AS day_styles,
            sumMapArrayIf(own_styles, counted) AS day_own_styles,
            groupArrayArrayIf(words, counted) AS day_words,
            groupArrayArrayIf(arrayMap(word -> photographer, words), counted) AS day_voices
        FROM inputs
        GROUP BY city, day
    )
SELECT
    city, period, window_start, window_end, toDateTime64(ends_at, 0, 'UTC'), version,
    {book:UInt32}, photos, outfits, total, styled, style_sums, own_style_sums,
    mapKeys(bins),
    arrayMap(both -> bitAnd(both, 0xFFFFFFFF), mapValues(bins)),
    arrayMap(both -> bitShiftRight(both, 32), mapValues(bins))
FROM
(
    SELECT
        city,
        period,
        window_start,
        any(window_end) AS window_end,
        any(ends_at) AS ends_at,
        sum(day_version) AS version,
        sum(day_photos) AS photos,
        sum(day_outfits) AS outfits,
        sum(length(day_words)) AS total,
        sum(day_styled) AS styled,
        sumForEach(day_styles) AS style_sums,
        sumMap(day_own_styles) AS own_style_sums,
        groupArrayArray(day_words) AS words,
        -- One sum holds a codeword's sightings in its low half, and its photographers in the high
        -- half. A set of photographers for each codeword would take three times as long.
        mapSort(arrayReduce('sumMap', [mapFromArrays(words, arrayMap(
            nth -> if(nth = 1, 0x100000001, 1), arrayEnumerateUniq(words, groupArrayArray(day_voices))
        ))])) AS bins
    FROM days
    JOIN window_days USING (city, day)
    GROUP BY city, period, window_start
)
