/*
title = "Use of {event} by the setting {name}"
description = "Whether users with one value of a setting behave differently. A difference need not be caused by it."
topic = "Settings"
shape = "categories"
measure = "users_percent"
denominator = "the active users who had each value at the latest pull, at customers who were pulled and measured"

[parameters]
name = { type = "setting" }
event = { type = "event" }
*/
WITH
    held AS (SELECT customer, user_id, groupUniqArray(value) AS its_values FROM settings WHERE name = {name} GROUP BY ALL),
    used AS (SELECT user_id, sum(weight) AS its_calls FROM events WHERE name = {event} GROUP BY user_id),
    (SELECT (max(for_all), groupUniqArray(customer)) FROM measurements WHERE feature = {event}) AS watching,
    (SELECT groupUniqArray(customer) FROM events WHERE name = {event}) AS senders,
    -- A source that does not say what it watches is taken to watch everybody, once it has sent the event.
    watching.1 OR (empty(watching.2) AND notEmpty(senders)) AS watches_all,
    -- A customer-wide setting holds for all of the customer's users.
    by_user AS (
        SELECT
            segment,
            multiIf(notEmpty(own.its_values), own.its_values, notEmpty(wide.its_values), wide.its_values, ['(default)']) AS its_values,
            its_calls,
            watches_all OR users.customer IN (SELECT arrayJoin(arrayConcat(watching.2, senders))) AS measured
        FROM users
        LEFT JOIN held AS own ON own.user_id = users.user_id
        LEFT JOIN (SELECT * FROM held WHERE user_id = 0) AS wide ON wide.customer = users.customer
        LEFT JOIN used ON used.user_id = users.user_id
        WHERE users.user_id != 0
            AND users.customer IN (SELECT customer FROM snapshots WHERE latest AND mapContains(defaults, {name}))
    )
SELECT
    segment,
    arrayJoin(its_values) AS value,
    if(max(measured), countIf(measured), count()) AS active_users,
    sumOrNullIf(its_calls > 0, measured) AS users,
    percent(users, active_users) AS users_percent,
    round(avgOrNullIf(its_calls, measured), 2) AS calls_per_user
FROM by_user
GROUP BY segment, value
ORDER BY segment, value = '(default)', active_users DESC, value
