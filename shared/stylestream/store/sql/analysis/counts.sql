WITH windows AS (
#include analysis/chosen_windows
    AND period = {period:String}
)
#include analysis/binned
