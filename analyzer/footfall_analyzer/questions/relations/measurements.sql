-- What was watched in the period. An agent with no customer watches all, and a log with none only what has none.
SELECT
    source,
    service,
    feature_of(raw.feature) AS feature,
    canonical(raw.customer) AS customer,
    raw.customer = '' AND source = 'agent' AS for_all,
    since,
    until
FROM measurements AS raw FINAL
WHERE until >= period_since AND since < period_until
    AND (for_all OR (is_counted(raw.customer, 0) AND in_scope(canonical(raw.customer))))
