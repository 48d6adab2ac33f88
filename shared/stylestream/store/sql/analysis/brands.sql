SELECT min(brand) AS name FROM counted_rows WHERE city = '' GROUP BY lowerUTF8(brand) ORDER BY name
