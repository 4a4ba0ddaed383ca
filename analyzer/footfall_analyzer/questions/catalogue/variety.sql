/*
title = "How much {attribute} varies"
description = "Whether an attribute, such as the window's size, differs within a customer, and for one user."
topic = "Attributes"
shape = "categories"
measure = "distinct_values"
by = "customer"
denominator = "the users whose events have the attribute"

[parameters]
event = { type = "event" }
attribute = { type = "attribute" }
*/
WITH pairs AS (
    SELECT segment, user_id, cityHash64(attributes[{attribute}]) AS value
    FROM events
    WHERE name = {event} AND attributes[{attribute}] != ''
    GROUP BY segment, user_id, value
)
SELECT
    segment,
    uniqExactArray(its_values) AS distinct_values,
    countIf(user_id != 0) AS users,
    percent(arrayMax(sumMapIf(its_values, arrayMap(_ -> 1, its_values), user_id != 0).2), users) AS commonest_percent,
    countIf(user_id != 0 AND length(its_values) > 1) AS users_with_several
FROM (SELECT segment, user_id, groupArray(value) AS its_values FROM pairs GROUP BY segment, user_id)
GROUP BY segment
ORDER BY segment
