/*
title = "{event} by {attribute}"
description = "The values of one attribute: browsers, search terms, kinds of report, window sizes."
topic = "Attributes"
shape = "categories"
measure = "calls"
denominator = "the calls of the event, of which those without the attribute are (none)"

[parameters]
event = { type = "event" }
attribute = { type = "attribute" }
*/
WITH by_value AS (
    SELECT
        segment,
        attributes[{attribute}] AS raw,
        raw = '' OR may_show({attribute}, raw) AS shown,
        uniqExactIfState(user_id, user_id != 0) AS its_users,
        uniqExactIfState(cityHash64(customer), customer != '') AS its_customers,
        sum(weight) AS its_calls
    FROM events
    WHERE name = {event}
    GROUP BY segment, raw
)
SELECT
    segment,
    multiIf(raw = '', '(none)', shown, raw, '(other)') AS value,
    uniqExactIfMerge(its_customers) AS customers,
    uniqExactIfMerge(its_users) AS users,
    toUInt64(round(sum(its_calls))) AS calls,
    percent(sum(its_calls), sum(sum(its_calls)) OVER (PARTITION BY segment)) AS calls_percent,
    countIf(NOT shown) AS folded
FROM by_value
GROUP BY segment, value
ORDER BY segment, value IN ('(other)', '(none)'), calls DESC, value
