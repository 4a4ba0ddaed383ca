-- One row for each active user. A customer's events with no user share a row, whose user_id is 0.
SELECT
    segment_of(customer) AS segment,
    customer,
    user_id_of(customer, person) AS user_id,
    in_zone(min(time)) AS first,
    in_zone(max(time)) AS last
FROM counted_rows
WHERE to_read(time) AND in_scope(customer)
GROUP BY customer, person
