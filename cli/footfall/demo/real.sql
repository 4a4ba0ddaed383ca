SELECT 1 FROM event_rows WHERE service != {demo:String} AND NOT retracted LIMIT 1
UNION ALL
SELECT 1 FROM measurements WHERE service != {demo:String} LIMIT 1
UNION ALL
SELECT 1 FROM pulls WHERE database != {demo:String} LIMIT 1
UNION ALL
SELECT 1 FROM erasures WHERE before > 0 LIMIT 1
