-- Empties all but the first thumbnails of this order: each codeword's first few, the alerts'
-- examples, then one for each codeword, city and month, then a second, and so on. Codewords take
-- turns, and so do a codeword's cities, each from its latest month back. On the runway, brands and
-- seasons stand for cities and months. `analysis/kept_outfits` relies on this order.
INSERT INTO thumbnail_rows
WITH
    pictured AS (
        SELECT photo_id, person
        FROM thumbnail_rows FINAL
        WHERE cityHash64(photo_id) % {parts:UInt32} = {part:UInt32}
    ),
    outfits AS (
        SELECT
            photo_id,
            person,
            photo_id IN (SELECT arrayJoin(copies) FROM copy_rows FINAL) AS is_copy,
            (is_copy, city = '', codeword) AS subject,
            xxHash32(if(city = '', brand, city)) AS place,
            if(city = '', xxHash32(season), toYYYYMM(day)) AS month
        FROM photo_rows FINAL
        ARRAY JOIN persons AS person,
            arrayResize(codes[{book:UInt32}], length(persons)) AS codeword
        WHERE NOT deleted AND (photo_id, person) IN pictured
    ),
    in_months AS (
        SELECT *, row_number() OVER (PARTITION BY subject, place, month ORDER BY photo_id, person) AS in_month
        FROM outfits
    ),
    in_places AS (
        SELECT *, row_number() OVER (PARTITION BY subject, place ORDER BY in_month, month DESC) AS in_place
        FROM in_months
    ),
    turns AS (
        SELECT *, row_number() OVER (PARTITION BY subject ORDER BY in_month, in_place, month DESC, place) AS turn
        FROM in_places
    ),
    examples AS (SELECT arrayJoin(examples) FROM alerts)
SELECT photo_id, person, ''
FROM turns
ORDER BY
    is_copy,
    turn > {least:UInt32},
    concat(lower(hex(photo_id)), '/', toString(person)) NOT IN examples,
    in_month, turn, photo_id, person
OFFSET {kept:UInt64}
