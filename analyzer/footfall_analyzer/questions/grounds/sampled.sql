SELECT name, countIf(weight != 1) FROM events WHERE notEmpty({events}) AND name IN {events} GROUP BY name
UNION ALL
SELECT '', count() FROM events WHERE empty({events}) AND weight != 1
