/*
title = "Use of {event}"
description = "Whether one feature is used at all, and by what share of users. Split it by customer for each one's."
topic = "Features"
shape = "value"
denominator = "the active users of the customers for whom the feature was measured"

[parameters]
event = { type = "event" }
*/
WITH
    (SELECT groupArray((feature, for_all, for_customers)) FROM watched WHERE feature = {event}) AS watching,
    used AS (
        SELECT customer, count_users(user_id) AS its_users, sum(weight) AS its_calls, max(time) AS its_last
        FROM events
        WHERE name = {event}
        GROUP BY customer
    ),
    active AS (SELECT segment, customer, countIf(user_id != 0) AS everybody FROM users GROUP BY segment, customer),
    by_customer AS (
        SELECT *, its_calls > 0 OR is_watched(watching, {event}, customer, max(its_calls) OVER () > 0) AS measured
        FROM active
        LEFT JOIN used USING (customer)
    )
SELECT
    segment,
    sumOrNullIf(its_users, measured) AS users,
    sumOrNullIf(everybody, measured) AS active_users,
    percent(users, active_users) AS users_percent,
    sumOrNullIf(its_calls > 0 AND customer != '', measured) AS customers,
    toUInt64(round(sumOrNullIf(its_calls, measured))) AS calls,
    toDate(maxOrNullIf(its_last, its_calls > 0)) AS last_used
FROM by_customer
GROUP BY segment
ORDER BY segment
