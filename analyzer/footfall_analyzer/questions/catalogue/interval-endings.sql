/*
title = "How {interval} ends"
description = "Whether people close what they open, or leave it to a logout, or never close it."
topic = "Intervals"
shape = "categories"
measure = "count"
denominator = "the intervals that began in the period"

[parameters]
interval = { type = "interval" }
*/
SELECT
    segment_of(customer) AS segment,
    if(status = 'closed', ended_by, '(unclosed)') AS ending,
    count() AS count,
    percent(count, sum(count) OVER (PARTITION BY segment)) AS percent,
    uniqExactIf(user_id, user_id != 0) AS users
FROM interval_times(name = {interval})
WHERE status != 'unopened' AND in_period(time) AND in_scope(customer)
GROUP BY segment, ending
ORDER BY segment, count DESC, ending
