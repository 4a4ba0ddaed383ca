SELECT segment_of(customer) AS segment, * REPLACE (in_zone(time) AS time, in_zone(start) AS start, in_zone(end) AS end)
FROM (SELECT * FROM intervals WHERE in_period(time) AND in_scope(customer))
