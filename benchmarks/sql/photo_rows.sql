-- Synthetic Flickr photos. Eight in a row are a shoot, and one in 500 is a re-saved copy. All
-- follows from a photo's number and the seed.
INSERT INTO photo_rows
WITH
    (key, what) -> cityHash64(key, what, {seed:UInt64}) AS dice,
    (key, what) -> cityHash64(key, what, {seed:UInt64}) / 0xFFFFFFFFFFFFFFFF AS chance,
    number - (number % 500 = 499) AS original,
    intDiv(original, 8) AS shoot,
    -- The largest city has a fifth of the photos, and the last year an eighth.
    1 + toUInt8(length({cities:Array(String)}) * pow(chance(shoot, 1), 1.72)) AS place,
    {first:Date32} + toInt32({days:UInt32} * sqrt(
        {from:Float64} + ({to:Float64} - {from:Float64}) * chance(shoot, 2)
    )) AS local_day,
    toInt64(toInt32(local_day)) * 86400 + 28800 + dice(shoot, 3) % 36000 + original % 8 * 300
        + dice(original, 4) % 300 AS seconds,
    dice((place, toUInt32(50000 * pow(chance(shoot, 5), 2))), 6) AS who,
    toString(1000000000 + intDiv(dice(shoot, 7), 2000000000) + number % 8 * 5000 + dice(number, 8) % 5000) AS flickr_id,
    range(1 + dice(number, 9) % 3) AS people,
    -- Some codewords are far commoner than others, and each quarter has a fad.
    arrayMap(person -> toUInt32(if(
        dice((number, person), 10) % 50 = 0,
        dice((place, toRelativeQuarterNum(local_day)), 11) % {size:UInt32},
        toUInt32({size:UInt32} * pow(chance((number, person), 12), 1.6))
    )), people) AS words,
    base64Decode({noise:String}) AS noise,
    assumeNotNull((SELECT (groupArray(codeword), groupArray(base64Encode(centroid))) FROM codeword_rows)) AS known
SELECT
    {cities:Array(String)}[place], local_day, CAST(sipHash128(dice(number, 13)) AS FixedString(16)),
    {version:UInt64} + number * 1000 + dice(number, 14) % 1000, false, dice(number, 15),
    toDateTime64(seconds - {offsets:Array(Int32)}[place], 0, 'UTC'), toDateTime64(seconds, 0, 'UTC'), who,
    concat('http://farm', toString(1 + who % 9), '.staticflickr.com/', toString(dice(number, 16) % 9000),
        '/', flickr_id, '_', substring(lower(hex(dice(number, 17))), 1, 10), '.jpg'),
    '/data/yfcc100m_dataset', 'Attribution License', concat('user ', hex(toUInt32(who))),
    concat('http://www.flickr.com/photos/', toString(who % 100000000), '@N00/', flickr_id, '/'),
    '', '', NULL,
    if(number = original, 500, 400), 375,
    toFixedString(concat(sipHash128(dice(original, 18)), sipHash128(dice(original, 19))), 32),
    length(people), {coding:UInt32},
    map({book:UInt32}, arrayMap(word -> word + {first_id:UInt32}, words)),
    people,
    arrayMap(person -> arrayMap(side -> dice(number, 20 + 4 * person + side) % 180 + 190 * (side > 1), range(4)), people),
    arrayMap(
        (word, person) -> toFixedString(arrayStringConcat(arrayMap(
            (centre, step) -> char(centre + step),
            reinterpret(base64Decode(transform(word + {first_id:UInt32}, known.1, known.2, '')), 'Array(Int8)'),
            reinterpret(substring(noise, 1 + dice((number, person), 40) % (length(noise) - 256), 256), 'Array(Int8)')
        )), 256),
        if({coding:UInt32} = 0, [], words), if({coding:UInt32} = 0, [], people)
    ),
    arrayMap(person -> arrayMap(label -> dice(number, 50 + 5 * person + label) % 4000, range(5)), people),
    [], 0, []
FROM numbers({start:UInt64}, {count:UInt64})
SETTINGS min_insert_block_size_rows = 0, min_insert_block_size_bytes = 600000000, max_block_size = 8192
