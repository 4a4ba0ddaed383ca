/*
title = "Uptake of {event} by {period}"
description = "Whether a new feature is adopted: the users and customers who try it for the first time in the period."
topic = "Features"
shape = "series"
measure = "users_so_far"

[parameters]
event = { type = "event" }
period = { type = "period", choices = ["day", "week", "month", "quarter", "year"], default = "week" }
*/
WITH firsts AS (
    SELECT
        segment,
        customer,
        user_id,
        toDate(dateTrunc({period}, toDate(min(time)))) AS period,
        period = min(period) OVER (PARTITION BY customer) AS is_customers_first
    FROM events
    WHERE name = {event}
    GROUP BY segment, customer, user_id
)
SELECT
    segment,
    period,
    countIf(user_id != 0) AS new_users,
    uniqExactIf(customer, is_customers_first AND customer != '') AS new_customers,
    sum(new_users) OVER so_far AS users_so_far,
    sum(new_customers) OVER so_far AS customers_so_far
FROM firsts
GROUP BY segment, period
WINDOW so_far AS (PARTITION BY segment ORDER BY period)
ORDER BY segment, period
