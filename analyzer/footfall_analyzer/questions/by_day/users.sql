WITH (moments -> arrayFilter(moment -> is_summarised(moment), moments)) AS taken
SELECT
    customer,
    user_id_of(customer, person) AS user_id,
    in_zone(arrayMin(taken(firsts))) AS first,
    in_zone(arrayMax(taken(lasts))) AS last
FROM user_day_summaries
WHERE is_valid(stamp, timezone) AND in_scope(customer) AND notEmpty(taken(firsts))
