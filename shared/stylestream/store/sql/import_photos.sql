-- Without a named source, a photo is its id together with its place, time and photographer, so that
-- neither do two files' ids collide nor does a renamed file count twice.
INSERT INTO photo_rows
WITH imported AS (
    SELECT
        CAST(sipHash128Reference(
            book, {source:String}, own_id,
            if({source:String} = '', toString((city, taken_at, photographer, brand, season)), '')
        ) AS FixedString(16)) AS id,
        if(descriptor = '', {book:UInt32}, 0) AS book,
        any(own_id) AS known_as,
        argMax((city, day, taken_at, local_time, photographer, brand, season), row) AS facts,
        -- Rows that name the same person are one sighting. Rows that name none are one each.
        arrayCompact(one -> if(one.1 IS NULL, one.2, toInt64(assumeNotNull(one.1))), arraySort(
            groupArray((person, -toInt64(row) - 1, codeword, descriptor, styles))
        )) AS newest_first,
        if(newest_first[1].1 IS NULL, arrayReverse(newest_first), newest_first) AS people
    FROM import_rows
    WHERE batch = {batch:UInt64} AND cityHash64(own_id) % {parts:UInt32} = {part:UInt32}
    GROUP BY id, book
)
SELECT
    facts.1, facts.2, id, {batch:UInt64}, false, 0,
    facts.3, facts.4, facts.5, concat({file:String}, '#', known_as), {file:String}, '', '', '',
    facts.6, facts.7, NULL,
    0, 0, toFixedString('', 32), length(people),
    book = 0,  -- no codebook has the coding 1, so the rollup will code these
    if(book = 0, map(), map(book, people.3)),
    arrayMap((one, at) -> coalesce(one.1, at - 1), people, arrayEnumerate(people)),
    [],
    arrayMap(one -> toFixedString(one, 256), if(book = 0, people.4, [])),
    arrayMap(five -> arrayMap(share -> round(share * 10000), five), people.5),
    [],
    book,
    []
FROM imported
UNION ALL
-- A photo of a named source that has moved to another city or day.
SELECT
    city, day, photo_id, {batch:UInt64}, true, 0, NULL, NULL, 0, '', '', '', '', '', '', '', NULL,
    0, 0, toFixedString('', 32), 0, 0, map(), [], [], [], [], [], 0, []
FROM (SELECT DISTINCT city, day, photo_id FROM photo_rows WHERE {source:String} != ''
    AND photo_id IN (SELECT id FROM imported WHERE {source:String} != '')) AS filed
WHERE (city, day, photo_id) NOT IN (SELECT facts.1, facts.2, id FROM imported WHERE {source:String} != '')
