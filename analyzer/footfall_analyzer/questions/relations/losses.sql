SELECT source, canonical(raw.customer) AS customer, kind, reason, time, count
FROM losses AS raw FINAL
WHERE count > 0 AND in_period(time)
    AND (raw.customer = '' OR (is_counted(raw.customer, 0) AND in_scope(canonical(raw.customer))))
