/*
title = "Use of {event} by {period}"
description = "How one feature's use changes over time."
topic = "Features"
shape = "series"

[parameters]
event = { type = "event" }
period = { type = "period", choices = ["day", "week", "month", "quarter", "year"], default = "week" }
*/
SELECT
    segment,
    toDate(dateTrunc({period}, toDate(time))) AS period,
    count_users(user_id) AS users,
    count_customers(customer) AS customers,
    toUInt64(round(sum(weight))) AS calls
FROM events
WHERE name = {event}
GROUP BY segment, period
ORDER BY segment, period
