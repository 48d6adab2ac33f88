SELECT *
FROM findings
WHERE has(['', city], {city:String}) AND has(['', period], {period:String})
    AND multiIf(
        {kind:String} = '', kind IN ('rising', 'novel') AND state != 'retracted',
        {kind:String} = 'retracted', state = 'retracted',
        kind = {kind:String} AND state != 'retracted'
    )
ORDER BY window_start, city, kind, level, codeword
