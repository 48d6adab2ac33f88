-- Grows with every insert that a reader could notice.
SELECT sum(latest)
FROM
(
    SELECT max(max_block_number) AS latest
    FROM system.parts
    WHERE database = currentDatabase() AND active AND table IN (
        'window_rows', 'rolled_day_rows', 'alert_rows', 'reject_rows', 'name_rows', 'setting_rows',
        'silence_rows', 'acknowledged_rows', 'city_rows', 'codeword_rows'
    )
    GROUP BY table
)
