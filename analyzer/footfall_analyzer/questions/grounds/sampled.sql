-- Most stores have no samples, and one column of the stored rows shows that.
WITH (SELECT count() FROM event_rows WHERE weight != 1 AND in_period(time) AND empty({events})) > 0 AS has_samples
SELECT name, countIf(weight != 1) FROM events WHERE notEmpty({events}) AND name IN {events} GROUP BY name
UNION ALL
SELECT '', count() FROM events WHERE has_samples AND weight != 1
