/*
title = "Active users and customers by {period}"
description = "How many people and customers did anything at all."
topic = "Activity"
shape = "series"

[parameters]
period = { type = "period", choices = ["day", "week", "month", "quarter", "year"], default = "day" }
*/
SELECT
    segment,
    toDate(dateTrunc({period}, day)) AS period,
    count_users(user_id) AS users,
    count_customers(customer) AS customers
FROM user_days
GROUP BY segment, period
ORDER BY segment, period
