-- The view's comment is a digest of its query.
SELECT name, if(name = 'counted_rows', comment, toString(uuid))
FROM system.tables
WHERE database = currentDatabase() AND name IN ('counted_rows', 'event_rows')
ORDER BY name
