WITH
#include analysis/styled
SELECT who, season, ranked[1] AS first, ranked[2] AS second, type,
    count() AS outfits, countIf(is_sportive) AS sportive, countIf(styled.told) AS told,
    sumForEach(arrayConcat(shares, arrayMap(share -> share * share, shares))) AS sums
FROM
(
    SELECT *, arraySort((label, share) -> -share, {labels:Array(String)}, shares) AS ranked
    FROM styled
) AS styled
GROUP BY who, season, first, second, type
ORDER BY ALL
