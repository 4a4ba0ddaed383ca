-- What was watched in the period. An empty customer means every customer.
SELECT source, service, feature_of(raw.feature) AS feature, canonical(raw.customer) AS customer, since, until
FROM measurements AS raw FINAL
WHERE until >= period_since AND since < period_until
    AND (raw.customer = '' OR (is_counted(raw.customer, 0) AND in_scope(canonical(raw.customer))))
