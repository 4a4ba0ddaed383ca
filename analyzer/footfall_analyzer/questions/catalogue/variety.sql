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
    tagged AS (
        SELECT segment, user_id, cityHash64(attributes[{attribute}]) AS value
        FROM events
        WHERE name = {event} AND attributes[{attribute}] != ''
    ),
    by_value AS (
        SELECT segment, count() AS distinct_values, max(holders) AS most
        FROM (SELECT segment, count_users(user_id) AS holders FROM tagged GROUP BY segment, value)
        GROUP BY segment
    ),
    by_user AS (
        SELECT segment, count() AS users, countIf(varies) AS users_with_several
        FROM (SELECT segment, min(value) != max(value) AS varies FROM tagged WHERE user_id != 0 GROUP BY segment, user_id)
        GROUP BY segment
    )
SELECT segment, distinct_values, users, percent(most, users) AS commonest_percent, users_with_several
FROM by_value
LEFT JOIN by_user USING (segment)
ORDER BY segment
