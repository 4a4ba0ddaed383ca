SELECT customer, user_id_of(customer, person), in_zone(min(first)), in_zone(max(last))
FROM user_summaries
WHERE is_valid(stamp, timezone) AND in_scope(customer)
GROUP BY customer, person
