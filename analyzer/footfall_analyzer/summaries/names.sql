SELECT name FROM counted_rows GROUP BY name ORDER BY toYYYYMM(min(time)), name
