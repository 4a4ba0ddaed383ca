SELECT segment_of(customer) AS segment, customer, user_id, min(its_first) AS first, max(its_last) AS last
FROM (
    SELECT customer, user_id, first AS its_first, last AS its_last FROM $plain
    UNION ALL
    SELECT customer, user_id_of(customer, person), in_zone(min(first)), in_zone(max(last))
    FROM user_summaries
    WHERE is_valid(stamp, timezone) AND in_scope(customer)
    GROUP BY customer, person
)
GROUP BY customer, user_id
