-- Firing before resolved, and the newest first. `total` counts those past the limit too.
SELECT
    id, city, period, window_start, kind, state, level,
    multiIf(level = 'codeword', toString(codeword), level = 'family', concat('family:', toString(subject)), alerts.name) AS style,
    if(given_name = '', alerts.name, given_name) AS name,
    codebook, share, share_low AS low, share_high AS high, expected_share, photographers, season_known,
    id IN (SELECT id FROM acknowledged_rows FINAL WHERE holds) AS acknowledged,
    message, colours, examples AS outfits, subject, codeword, family, count() OVER () AS total
FROM alert_rows AS alerts FINAL
LEFT JOIN (SELECT codebook, codeword, colours FROM codeword_rows FINAL) AS words USING (codebook, codeword)
LEFT JOIN (SELECT codebook, level, subject, name AS given_name FROM name_rows FINAL) AS given USING (codebook, level, subject)
WHERE kind IN ('rising', 'novel') AND state IN ('firing', 'resolved')
    AND (empty({cities:Array(String)}) OR city IN {cities:Array(String)})
    AND has(['', period], {period:String}) AND has([0, codebook], {only:UInt32}) AND
#include analysis/overlapping
    AND multiIf(
        {level:String} = '', true,
        {level:String} = 'label', level = 'style' AND alerts.name = {label:String},
        codebook = {book:UInt32} AND level != 'style'
            AND if({level:String} = 'family', family, codeword) = {subject:UInt32}
    )
ORDER BY state = 'firing' DESC, acknowledged, window_start DESC, share - expected_share DESC, id
LIMIT {top:UInt32}
SETTINGS prefer_column_name_to_alias = 1
