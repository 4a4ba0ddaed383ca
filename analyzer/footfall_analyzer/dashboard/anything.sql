SELECT (SELECT count() FROM (SELECT 1 FROM event_rows LIMIT 1))
    + (SELECT count() FROM (SELECT 1 FROM measurements LIMIT 1))
    + (SELECT count() FROM (SELECT 1 FROM pulls LIMIT 1))
