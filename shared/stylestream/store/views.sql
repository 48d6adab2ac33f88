-- What users query. These are made anew after every migration: a change here needs one.
-- A dollar sign and a name stand for that default of remembered.py.

CREATE OR REPLACE VIEW codebook_names AS
SELECT codebook, argMin(name, created_at) AS name FROM codebook_rows GROUP BY codebook;

CREATE OR REPLACE VIEW own_codebook AS
SELECT toUInt32(greatest(argMax(value, version), 1)) AS codebook
FROM setting_rows
WHERE name = 'codebook';

CREATE OR REPLACE VIEW shown_codebooks AS
SELECT codebook FROM own_codebook
UNION ALL
SELECT codebook FROM codebook_names WHERE name != '';

CREATE OR REPLACE VIEW shown_window_rows AS
SELECT * FROM window_rows FINAL WHERE codebook IN (SELECT codebook FROM shown_codebooks);

CREATE OR REPLACE VIEW counted_rows AS
SELECT * EXCEPT photo_id, photo_id AS id
FROM photo_rows FINAL
WHERE NOT deleted AND photo_id NOT IN (SELECT arrayJoin(copies) FROM copy_rows FINAL);

CREATE OR REPLACE VIEW photos AS
SELECT
    lower(hex(id)) AS photo_id,
    city,
    taken_at,
    local_time,
    day,
    length(persons) AS people,
    detected,
    brand,
    season,
    sportive,
    width,
    height,
    licence,
    credit,
    page,
    source,
    feed
FROM counted_rows;

CREATE OR REPLACE VIEW sightings AS
WITH
    assumeNotNull((SELECT codebook FROM own_codebook)) AS own_book,
    assumeNotNull((
        SELECT (groupArray(codeword), groupArray(assumeNotNull(family)))
        FROM codeword_rows
        WHERE family IS NOT NULL
    )) AS kin
SELECT
    lower(hex(id)) AS photo_id,
    person,
    city,
    brand,
    season,
    taken_at,
    local_time,
    day,
    book AS codebook,
    codeword,
    if(book = own_book, transform(codeword, kin.1, kin.2, toUInt32(0)), NULL) AS family,
    arrayElementOrNull(five, 1) / 10000 AS street,
    arrayElementOrNull(five, 2) / 10000 AS retro,
    arrayElementOrNull(five, 3) / 10000 AS sexy,
    arrayElementOrNull(five, 4) / 10000 AS modern,
    arrayElementOrNull(five, 5) / 10000 AS sporty,
    mapApply((label, share) -> (label, share / 10000), if(
        empty(own),
        mapFromArrays(arraySlice(['street', 'retro', 'sexy', 'modern', 'sporty'], 1, length(five)), five),
        own
    )) AS styles,
    box,
    arrayMap(
        step -> toFloat32(step / 127), if(book = own_book, reinterpret(steps, 'Array(Int8)'), [])
    ) AS descriptor
FROM
(
    SELECT * EXCEPT codebook, if(codebook = 0, own_book, codebook) AS book
    FROM counted_rows
    WHERE mapContains(codes, book)
)
ARRAY JOIN
    persons AS person,
    codes[book] AS codeword,
    five_styles AS five,
    arrayResize(boxes, length(persons)) AS box,
    arrayResize(own_styles, length(persons)) AS own,
    arrayResize(descriptors, length(persons)) AS steps;

CREATE OR REPLACE VIEW thumbnails AS
SELECT lower(hex(id)) AS photo_id, person, jpeg
FROM (SELECT photo_id AS id, person, jpeg FROM thumbnail_rows FINAL WHERE notEmpty(jpeg));

CREATE OR REPLACE VIEW histograms AS
SELECT
    city,
    period,
    window_start,
    codebook,
    codeword,
    sightings,
    photographers,
    sightings / total AS share,
    CAST(ends_at > now() AS Bool) AS provisional
FROM shown_window_rows
ARRAY JOIN codewords AS codeword, counts AS sightings, voices AS photographers;

-- Each window appears twice: as itself, and as the previous one of the window after it.
CREATE OR REPLACE VIEW ftd AS
WITH
    (SELECT if(count() > 0, any(value), $ftd_threshold) FROM setting_rows FINAL
        WHERE name = 'ftd_threshold') AS threshold
SELECT
    city,
    period,
    start AS window_start,
    book AS codebook,
    codeword,
    sightings / window_sightings AS share,
    previous_sightings / previous_window_sightings AS previous_share,
    -- One division of exact integers: 0.31 - 0.30 in floats would be above 0.01.
    (sightings * previous_window_sightings - previous_sightings * window_sightings)
        / (window_sightings * previous_window_sightings) AS delta,
    multiIf(delta > threshold, 'appearing', delta < -threshold, 'disappearing', 'steady') AS kind,
    bitShiftRight(both, 32) AS sightings,
    bitAnd(both, 0xFFFFFFFF) AS previous_sightings,
    window_sightings,
    previous_window_sightings,
    provisional
FROM
(
    SELECT
        city,
        period,
        start,
        codebook AS book,
        sumIf(total, is_current) AS window_sightings,
        sumIf(total, NOT is_current) AS previous_window_sightings,
        CAST(anyIf(ends_at, is_current) > now() AS Bool) AS provisional,
        -- Both windows' counts in one number: summing a map is quicker than summing arrays.
        mapSort(sumMap(mapFromArrays(
            codewords, arrayMap(n -> bitShiftLeft(toUInt64(n), 32 * is_current), counts)
        ))) AS bins
    FROM shown_window_rows
    ARRAY JOIN [window_start, window_end] AS start, [1, 0] AS is_current
    GROUP BY city, period, start, codebook
    HAVING window_sightings > 0 AND previous_window_sightings > 0
)
ARRAY JOIN mapKeys(bins) AS codeword, mapValues(bins) AS both;

CREATE OR REPLACE VIEW style_mix AS
SELECT
    city,
    period,
    window_start,
    window_end,
    photos,
    outfits AS sightings,
    style_sums[1] / (10000 * nullIf(styled, 0)) AS street,
    style_sums[2] / (10000 * nullIf(styled, 0)) AS retro,
    style_sums[3] / (10000 * nullIf(styled, 0)) AS sexy,
    style_sums[4] / (10000 * nullIf(styled, 0)) AS modern,
    style_sums[5] / (10000 * nullIf(styled, 0)) AS sporty,
    if(
        empty(own_style_sums),
        map('street', street, 'retro', retro, 'sexy', sexy, 'modern', modern, 'sporty', sporty),
        mapApply((label, share) -> (label, share / arraySum(mapValues(own_style_sums))), own_style_sums)
    ) AS styles,
    CAST(ends_at > now() AS Bool) AS provisional
FROM window_rows FINAL
WHERE outfits > 0 AND codebook = (SELECT codebook FROM own_codebook);

CREATE OR REPLACE VIEW named_codeword_rows AS
WITH assumeNotNull((
    SELECT mapFromArrays(groupArray(concat(level, toString((codebook, subject)))), groupArray(name))
    FROM name_rows FINAL
)) AS given
SELECT * REPLACE (
    coalesce(nullIf(given[concat('codeword', toString((codebook, codeword)))], ''), own.name) AS name,
    coalesce(nullIf(given[concat('family', toString((codebook, family)))], ''), own.family_name) AS family_name
)
FROM codeword_rows AS own FINAL;

CREATE OR REPLACE VIEW codewords AS
SELECT codebook, codeword, name, family, family_name, colours, CAST(found_at > 0 AS Bool) AS novel
FROM named_codeword_rows
WHERE codebook IN (SELECT codebook FROM shown_codebooks);

CREATE OR REPLACE VIEW cities AS
SELECT city, country, latitude, longitude, timezone FROM city_rows FINAL;

CREATE OR REPLACE VIEW rejects AS
SELECT source, reason, detail, toDateTime(intDiv(version, 1000000000), 'UTC') AS offered_at, feed
FROM reject_rows FINAL
WHERE reason != '';

CREATE OR REPLACE VIEW forgotten AS
SELECT DISTINCT kind, key FROM forgotten_rows FINAL WHERE holds;

CREATE OR REPLACE VIEW findings AS
SELECT * EXCEPT (subject, version) REPLACE (toDateTime(raised_at, 'UTC') AS raised_at),
    CAST(id IN (SELECT id FROM acknowledged_rows FINAL WHERE holds) AS Bool) AS acknowledged
FROM alert_rows FINAL
WHERE state != 'inherited';

CREATE OR REPLACE VIEW alerts AS
SELECT * FROM findings WHERE kind IN ('rising', 'novel') AND state != 'retracted';

CREATE OR REPLACE VIEW verdicts AS
SELECT city, codebook, if(shortfall = '', 'judged', 'too_little_data') AS state, shortfall AS reason
FROM judged_rows FINAL
WHERE codebook IN (SELECT codebook FROM shown_codebooks);
