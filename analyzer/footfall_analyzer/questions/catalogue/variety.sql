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
WITH
    by_user AS (
        SELECT segment, user_id != 0 AS is_user, groupArray(value) AS its_values
        FROM (
            SELECT segment, user_id, cityHash64(attributes[{attribute}]) AS value
            FROM events
            WHERE name = {event} AND attributes[{attribute}] != ''
            GROUP BY segment, user_id, value
        )
        GROUP BY segment, user_id
    ),
    by_value AS (
        SELECT
            segment,
            countIf(is_user) AS holders,
            -- Each user is counted at one of their values.
            countIf(is_user AND value = its_values[1]) AS counted,
            countIf(is_user AND value = its_values[1] AND length(its_values) > 1) AS varying
        FROM by_user
        ARRAY JOIN its_values AS value
        GROUP BY segment, value
    )
SELECT
    segment,
    count() AS distinct_values,
    sum(counted) AS users,
    percent(max(holders), users) AS commonest_percent,
    sum(varying) AS users_with_several
FROM by_value
GROUP BY segment
ORDER BY segment
