/*
title = "Events and visitors per {period}"
description = "Traffic for each event, or for each page. Unless a period is chosen, it covers the last stretch that has data."
topic = "Activity"
shape = "series"
keys = ["period", "label"]

[parameters]
events = { type = "events", default = "", description = "By default, all." }
attribute = { type = "attribute", default = "", description = "Count by this attribute, such as the page." }
period = { type = "period", choices = ["minute", "hour"], default = "minute" }
last = { type = "duration", default = "1h", description = "The stretch that is covered when no period is chosen." }
*/
WITH
    (event -> empty({events}) OR event IN {events}) AS is_chosen,
    assumeNotNull((SELECT max(last) FROM usage WHERE is_chosen(name) AND NOT has_since)) AS latest,
    if(has_since, period_since, dateTrunc({period}, latest - toIntervalMillisecond({last}))) AS start,
    recent AS (
        SELECT
            segment,
            toDateTime(dateTrunc({period}, time)) AS period,
            if({attribute} = '', name, attributes[{attribute}]) AS raw,
            customer,
            user_id,
            weight
        FROM events
        WHERE is_chosen(name) AND raw != ''
            AND time >= start
    ),
    labels AS (
        SELECT segment, raw, NOT may_show({attribute}, raw) AS hidden, min(period) AS first_period
        FROM recent
        WHERE {attribute} != ''
        GROUP BY segment, raw
    )
SELECT
    segment,
    period,
    if(hidden, '(other)', raw) AS label,
    toUInt64(round(sum(weight))) AS events,
    count_users(user_id) AS visitors,
    uniqExactIf(raw, hidden AND period = first_period) AS folded
FROM recent
ANY LEFT JOIN labels USING (segment, raw)
GROUP BY segment, period, label
ORDER BY segment, period, label
