SELECT segment_of(customer) AS segment, name, customer, sum(its_calls) AS calls, min(its_first) AS first, max(its_last) AS last
FROM (
    SELECT name, customer, calls AS its_calls, first AS its_first, last AS its_last FROM $plain
    UNION ALL
    $summaries
)
GROUP BY name, customer
