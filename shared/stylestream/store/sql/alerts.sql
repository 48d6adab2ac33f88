SELECT *
FROM findings
WHERE {city:String} IN ('', city) AND {period:String} IN ('', period)
    AND multiIf(
        {kind:String} = '', kind IN ('rising', 'novel') AND state != 'retracted',
        {kind:String} = 'retracted', state = 'retracted',
        kind = {kind:String} AND state != 'retracted'
    )
ORDER BY window_start, city, kind, level, codeword
