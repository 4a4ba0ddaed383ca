/*
title = "{interval} open at once"
description = "The most that one user had open at once, and the peak of a typical user."
topic = "Intervals"
shape = "categories"
measure = "max"
by = "customer"
denominator = "the users with a closed interval that overlaps the period"

[parameters]
interval = { type = "interval" }
attribute = { type = "attribute", default = "", description = "count only those with this attribute, such as mode" }
value = { type = "text", default = "", description = "and only with this value of it, such as edit" }
*/
WITH peaks AS (
    SELECT
        segment_of(customer) AS segment,
        -- One that ends as another starts does not overlap it. One of no length is still one.
        greatest(maxIntersections(toUnixTimestamp64Micro(time), toUnixTimestamp64Micro(assumeNotNull(end))), 1) AS peak
    FROM (
        SELECT customer, user_id, time, end, status FROM interval_times(name = {interval})
        WHERE {attribute} = '' AND NOT throwIf({attribute} = '' AND {value} != '', 'a value needs an attribute')
        UNION ALL
        SELECT customer, user_id, time, end, status FROM interval_values(name = {interval}, attribute = {attribute})
        WHERE {attribute} != '' AND if({value} = '', value != '', value = {value})
    )
    WHERE status = 'closed' AND user_id != 0 AND in_scope(customer)
        AND (in_period(time) OR (time < period_since AND end > period_since))
    GROUP BY segment, user_id
)
SELECT
    segment,
    max(peak) AS max,
    quantileExactInclusive(0.5)(peak) AS median,
    round(quantileExactInclusive(0.9)(peak), 3) AS p90,
    count() AS users
FROM peaks
GROUP BY segment
ORDER BY segment
