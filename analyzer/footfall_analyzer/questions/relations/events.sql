SELECT segment_of(customer) AS segment, * REPLACE (in_zone(time) AS time)
FROM (SELECT * FROM events WHERE in_period(time) AND in_scope(customer))
