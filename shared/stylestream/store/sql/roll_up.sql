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
            if(counted, length(persons), 0) AS people,
            photographer,
            if(counted, codes[{book:UInt32}], []) AS words,
            five_styles,
            own_styles
        FROM photo_rows FINAL
        WHERE (city, day) IN (SELECT city, day FROM window_days)
        UNION ALL
        SELECT city, day, version, false, 0, 0, [], [], [] FROM day_copies
    )
SELECT
    city, period, window_start, window_end, toDateTime64(ends_at, 0, 'UTC'), version,
    {book:UInt32}, photos, outfits, total, styled, style_sums, own_style_sums, counts.1, counts.2, mapValues(mapSort(voices))
FROM
(
    SELECT
        city,
        period,
        window_start,
        any(window_end) AS window_end,
        any(ends_at) AS ends_at,
        sum(input_version) AS version,
        countIf(counted) AS photos,
        sum(people) AS outfits,
        sum(length(words)) AS total,
        sumIf(arrayCount(five -> notEmpty(five), five_styles), counted) AS styled,
        sumForEachArrayIf(five_styles, counted) AS style_sums,
        sumMapArrayIf(own_styles, counted) AS own_style_sums,
        sumMap(words, arrayMap(word -> toUInt64(1), words)) AS counts,
        uniqExactMap(mapFromArrays(words, arrayMap(word -> photographer, words))) AS voices
    FROM inputs
    JOIN window_days USING (city, day)
    GROUP BY city, period, window_start
)
