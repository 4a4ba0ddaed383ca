SELECT arrayJoin(mapKeys(attributes)) AS choice
FROM events
WHERE name IN (SELECT event FROM interval_events WHERE name IN {owners})
