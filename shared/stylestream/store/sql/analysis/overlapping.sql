window_start < {end:Date32} AND {first:Date32} < if(
    period = 'week', addDays(window_start, 7),
    addMonths(window_start, multiIf(period = 'month', 1, period = 'quarter', 3, 12))
)
