/*
title = "The share of actions where {attribute} is {value}"
description = "Such as the share that is done by keyboard shortcut."
topic = "Attributes"
shape = "value"
measure = "calls_percent"
denominator = "the calls that have the attribute, and their users"

[parameters]
attribute = { type = "attribute" }
value = { type = "text" }
events = { type = "events", default = "", description = "By default, all that have the attribute." }
*/
WITH attributes[{attribute}] = {value} AS matches
SELECT
    segment,
    percent(sumIf(weight, matches), sum(weight)) AS calls_percent,
    toUInt64(round(sumIf(weight, matches))) AS calls,
    toUInt64(round(sum(weight))) AS all_calls,
    uniqExactIf(user_id, matches AND user_id != 0) AS users,
    count_users(user_id) AS all_users
FROM events
WHERE (name IN {events} OR name IN (SELECT * FROM tagged_features WHERE empty({events})))
    AND attributes[{attribute}] != ''
GROUP BY segment
ORDER BY segment
