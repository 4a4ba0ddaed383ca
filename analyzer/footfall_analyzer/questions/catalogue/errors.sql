/*
title = "Errors, by the users they reach"
description = "Exceptions by feature and class, and log events whose level is an error."
topic = "Quality"
shape = "categories"
measure = "users"
*/
WITH failures AS (
    SELECT segment, name, error AS kind, customer, user_id, weight, time FROM events WHERE error != ''
    UNION ALL
    SELECT segment, name, upper(attributes['level']) AS level, customer, user_id, weight, time
    FROM events
    -- The names spare the engine from reading the attributes of all other events.
    WHERE name IN (SELECT DISTINCT feature_of(name) FROM event_rows WHERE source IN ('log', 'queue'))
        AND error = '' AND level IN ('ERR', 'ERROR', 'SEVERE', 'CRIT', 'CRITICAL', 'ALERT', 'EMERG', 'FATAL', 'PANIC')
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
