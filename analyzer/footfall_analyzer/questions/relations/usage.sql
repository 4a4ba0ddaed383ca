-- One row for each feature and user. A customer's events with no user share a row.
SELECT
    segment_of(customer) AS segment,
    name,
    customer,
    if(person = 0, 0, cityHash64(person, cityHash64(customer))) AS user_id,
    sum(weight) AS calls,
    count() AS stored,
    in_zone(min(time)) AS first,
    in_zone(max(time)) AS last
FROM counted_rows
WHERE in_period(time) AND in_scope(customer)
GROUP BY name, customer, person
