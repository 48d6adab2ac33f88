WITH
#include analysis/styled
SELECT lower(hex(id)) AS photo_id, who AS brand, source, five FROM styled LIMIT {top:UInt32}
