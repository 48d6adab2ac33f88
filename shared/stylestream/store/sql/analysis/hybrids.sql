-- The nearest to a mix or, without one, a sample.
WITH
#include analysis/styled
SELECT
    concat(lower(hex(id)), '/', toString(person)) AS outfit, who AS brand, season, type,
    L2Distance(five, arrayResize({mix:Array(Float64)}, 5)) AS distance, five
FROM styled
WHERE NOT {streets:Bool}
ORDER BY if(empty({mix:Array(Float64)}), 0, distance), cityHash64(id), person
LIMIT {top:UInt32}
