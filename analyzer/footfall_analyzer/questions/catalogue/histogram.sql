/*
title = "{attribute} of {event}, in steps of {step}"
description = "How a number is spread, such as the width of windows."
topic = "Attributes"
shape = "categories"
measure = "users"
denominator = "the calls in which the attribute is a number"

[parameters]
event = { type = "event" }
attribute = { type = "attribute" }
step = { type = "number", min = 0.001, default = 100 }
*/
WITH by_step AS (
    SELECT
        segment,
        round(floor(round(toFloat64OrNull(attributes[{attribute}]) / {step}, 9)) * {step}, 9) AS low,
        may_show({attribute}, '') AS shown,
        uniqExactIfState(user_id, user_id != 0) AS its_users,
        sum(weight) AS its_calls
    FROM events
    WHERE name = {event} AND isFinite(low)
    GROUP BY segment, low
)
SELECT
    segment,
    if(shown, concat(low, ' to <', round(low + {step}, 9)), '(other)') AS range,
    uniqExactIfMerge(its_users) AS users,
    toUInt64(round(sum(its_calls))) AS calls,
    percent(sum(its_calls), sum(sum(its_calls)) OVER (PARTITION BY segment)) AS calls_percent,
    countIf(NOT shown) AS folded
FROM by_step
GROUP BY segment, range
ORDER BY segment, range = '(other)', min(low)
