-- The chosen outfits that have the five styles: street, retro, sexy, modern and sporty.
-- `shares` are those five, or those of the `own` labels if any are given.
styled AS (
    SELECT
        id, person, source, season,
        if({streets:Bool}, city, brand) AS who,
        arrayMap(steps -> steps / 10000, stored) AS five,
        if(empty({own:Array(String)}), five, arrayMap(label -> own[label] / 10000, {own:Array(String)})) AS shares,
        sportive IS NOT NULL AS told,
        coalesce(sportive, five[5] >= {threshold:Float64}) AS is_sportive,
        multiIf(
            stored[1] >= 5000, 'street', stored[2] + stored[3] >= 5000, 'sexy/retro',
            stored[4] >= 5000, 'modern', 'neutral'
        ) AS type
    FROM counted_rows
    ARRAY JOIN persons AS person, five_styles AS stored, arrayResize(own_styles, length(persons)) AS own
    WHERE (
            {streets:Bool} AND city != '' AND day >= {first:Date32} AND day < {end:Date32}
            OR NOT {streets:Bool} AND city = '' AND season IN {seasons:Array(String)}
        )
        AND (empty({names:Array(String)}) OR has(arrayMap(one -> lowerUTF8(one), {names:Array(String)}), lowerUTF8(who)))
        AND notEmpty(stored) AND (is_sportive OR NOT {sportive:Bool})
        AND (empty({own:Array(String)}) OR notEmpty(own))
)
