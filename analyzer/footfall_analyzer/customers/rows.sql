SELECT * REPLACE (CAST($customer, 'LowCardinality(String)') AS customer)
FROM (SELECT * FROM event_rows FINAL WHERE NOT retracted AND $counted AND $names)
