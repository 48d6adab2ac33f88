FROM photo_rows
WHERE NOT deleted AND (city, day, photo_id) IN (
    SELECT filed.1, filed.2, toFixedString(unhex(filed.3), 16)
    FROM (SELECT arrayJoin({filings:Array(Tuple(String, Date32, String))}) AS filed)
)
