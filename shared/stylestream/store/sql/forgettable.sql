WITH rules AS (SELECT {kind:String} AS kind, {key:String} AS key),
#include matching
SELECT count() FROM named
