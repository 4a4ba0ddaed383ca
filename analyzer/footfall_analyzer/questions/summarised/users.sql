SELECT segment_of(customer) AS segment, customer, user_id, min(its_first) AS first, max(its_last) AS last
FROM (
    SELECT customer, user_id, first AS its_first, last AS its_last FROM $plain
    UNION ALL
    $summaries
)
GROUP BY customer, user_id
