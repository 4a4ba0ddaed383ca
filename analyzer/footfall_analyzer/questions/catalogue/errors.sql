/*
title = "Errors, by the users they reach"
description = "Exceptions by feature and class, requests with a 5xx status, and log events whose level is an error."
topic = "Quality"
shape = "categories"
measure = "users"
*/
WITH failures AS (
    SELECT segment, name, error AS kind, customer, user_id, weight, time FROM events WHERE error != ''
    UNION ALL
    WITH upper(attributes['level']) AS level, attributes['status'] AS status
    SELECT segment, name, if(status LIKE '5__', concat('HTTP ', status), level), customer, user_id, weight, time
    FROM events
    -- Only logs and the presets' requests have these. The names spare the engine from reading all other attributes.
    WHERE name IN (
            SELECT DISTINCT feature_of(name) FROM event_rows WHERE source IN ('log', 'queue')
            UNION ALL
            SELECT DISTINCT feature_of(name) FROM event_rows WHERE match(name, '^[A-Z]+ /|[.]request$')
        )
        AND error = ''
        AND (status LIKE '5__' OR level IN ('ERR', 'ERROR', 'SEVERE', 'CRIT', 'CRITICAL', 'ALERT', 'EMERG', 'FATAL', 'PANIC'))
)
SELECT
    segment,
    name AS feature,
    kind AS error,
    count_users(user_id) AS users,
    count_customers(customer) AS customers,
    toUInt64(round(sum(weight))) AS errors,
    toDate(max(time)) AS last_seen
FROM failures
GROUP BY segment, name, kind
ORDER BY segment, users DESC, errors DESC, feature, error
