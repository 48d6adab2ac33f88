-- A photographer is in the same group in every city, and counts once a day for a codeword. Without
-- a name, the day stands in for the photographer.
SELECT city, group, sumMap([word], [toUInt64(1)]) AS bins
FROM
(
    SELECT DISTINCT
        city, cityHash64(if(photographer = 0, toUInt64(toInt32(day) + 100000), photographer)) % {groups:UInt32} AS group,
        cityHash64(day, photographer, if(photographer = 0, toString(id), '')) AS who, word
    FROM (
#include analysis/chosen_rows
    )
    ARRAY JOIN words AS word
    WHERE cityHash64(id) / 0xFFFFFFFFFFFFFFFF
        <= {kept:Array(Float64)}[indexOf({cities:Array(String)}, toString(city))]
)
GROUP BY city, group
ORDER BY city, group
