/*
title = "Time spent in {interval}"
description = "How long an interval lasts, and how often its end or its start is missing."
topic = "Intervals"
shape = "value"
measure = "median_ms"
denominator = "the intervals that began in the period; lengths are of the closed ones"

[parameters]
interval = { type = "interval" }
*/
WITH quantilesExactInclusiveIf(0.5, 0.9)(assumeNotNull(duration_ms), status = 'closed') AS lengths
SELECT
    segment_of(customer) AS segment,
    countIf(status = 'closed') AS count,
    if(count > 0, round(lengths[1], 3), NULL) AS median_ms,
    if(count > 0, round(lengths[2], 3), NULL) AS p90_ms,
    countIf(status = 'unclosed') AS unclosed,
    countIf(status = 'unopened') AS unopened,
    uniqExactIf(user_id, user_id != 0) AS users
FROM interval_times(name = {interval})
WHERE in_period(time) AND in_scope(customer)
GROUP BY segment
ORDER BY segment
