/*
title = "Time spent in each kind of {interval}"
description = "How long people stay in each module, or on each kind of card."
topic = "Intervals"
shape = "categories"
measure = "median_ms"
denominator = "the intervals that began in the period; lengths are of the closed ones"

[parameters]
interval = { type = "interval" }
attribute = { type = "attribute", default = "", description = "what tells one kind from another" }
within = { type = "duration", default = "5s", description = "the longest that counts as brief" }
*/
WITH
    by_value AS (
        SELECT
            segment_of(customer) AS segment,
            value AS raw,
            raw = '' OR may_show({attribute}, raw) AS shown,
            countIf(status = 'closed') AS its_count,
            quantilesExactInclusiveIfState(0.5, 0.9)(assumeNotNull(duration_ms), status = 'closed') AS its_lengths,
            countIf(duration_ms <= {within}) AS its_brief,
            countIf(status = 'unclosed') AS its_unclosed,
            uniqExactIfState(user_id, user_id != 0) AS its_users
        FROM interval_values(name = {interval}, attribute = {attribute})
        WHERE status != 'unopened' AND in_period(time) AND in_scope(customer)
        GROUP BY segment, raw
    ),
    quantilesExactInclusiveIfMerge(0.5, 0.9)(its_lengths) AS lengths
SELECT
    segment,
    multiIf({attribute} = '', '(all)', raw = '', '(none)', shown, raw, '(other)') AS value,
    sum(its_count) AS count,
    if(count > 0, round(lengths[1], 3), NULL) AS median_ms,
    if(count > 0, round(lengths[2], 3), NULL) AS p90_ms,
    sum(its_brief) AS brief,
    sum(its_unclosed) AS unclosed,
    uniqExactIfMerge(its_users) AS users,
    countIf(NOT shown) AS folded
FROM by_value
GROUP BY segment, value
ORDER BY segment, value IN ('(other)', '(none)'), count DESC, value
