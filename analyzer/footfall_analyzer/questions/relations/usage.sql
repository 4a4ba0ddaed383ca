-- One row for each feature and customer.
SELECT
    segment_of(customer) AS segment,
    name,
    customer,
    sum(weight) AS calls,
    in_zone(min(time)) AS first,
    in_zone(max(time)) AS last
FROM counted_rows
WHERE to_read(time) AND in_scope(customer)
GROUP BY name, customer
