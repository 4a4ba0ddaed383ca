WITH arrayMap(moment -> is_summarised(moment), firsts) AS taken
SELECT
    name,
    customer,
    arraySum(arrayFilter((_, is_taken) -> is_taken, daily_calls, taken)) AS calls,
    in_zone(arrayMin(arrayFilter((_, is_taken) -> is_taken, firsts, taken))) AS first,
    in_zone(arrayMax(arrayFilter((_, is_taken) -> is_taken, lasts, taken))) AS last
FROM feature_day_summaries FINAL
WHERE is_valid(stamp, timezone) AND in_scope(customer) AND has(taken, 1)
