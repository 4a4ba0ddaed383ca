SELECT name, customer, calls, in_zone(first), in_zone(last)
FROM feature_summaries FINAL
WHERE is_valid(stamp, timezone) AND in_scope(customer)
