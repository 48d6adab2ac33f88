-- A photographer is in the same group in every city, and counts once a day for a codeword. Without
-- a name, the day stands in for the photographer.
SELECT place, group, countMap(map(word, 1)) AS bins
FROM
(
    SELECT DISTINCT place, group, who, arrayJoin(words) AS word
    FROM
    (
        SELECT
            toUInt8(indexOf({cities:Array(String)}, city) - 1) AS place,
            toUInt16(cityHash64(if(photographer = 0, toUInt64(toInt32(day) + 100000), photographer)) % {groups:UInt32}) AS group,
            if(photographer = 0, cityHash64(id), cityHash64(day, photographer)) AS who,
            words
        FROM (
#include analysis/chosen_rows
        )
        WHERE cityHash64(id) / 0xFFFFFFFFFFFFFFFF <= {kept:Array(Float64)}[indexOf({cities:Array(String)}, city)]
    )
)
GROUP BY place, group
ORDER BY place, group
