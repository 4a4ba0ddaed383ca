/*
title = "Combinations of {attribute} {second} {third}"
description = "Up to three attributes at once, such as browser, version and system, or one for each of several events."
topic = "Attributes"
shape = "categories"
measure = "users"
denominator = "each event's calls that have the first attribute"

[parameters]
attribute = { type = "attribute" }
second = { type = "attribute", default = "" }
third = { type = "attribute", default = "" }
events = { type = "events", default = "", description = "Each gets rows of its own. By default, all are pooled." }
*/
WITH
    arrayFilter(name -> name != '', [{attribute}, {second}, {third}]) AS chosen,
    (name -> if(name = '', '', concat(' / ', if(attributes[name] = '', '(none)', attributes[name])))) AS further,
    by_value AS (
        SELECT
            segment,
            if(empty({events}), '(any)', name) AS event,
            concat(attributes[{attribute}], further({second}), further({third})) AS raw,
            hasAll(safe_attributes, chosen) OR may_show('', raw) AS shown,
            uniqExactIfState(user_id, user_id != 0) AS its_users,
            uniqExactIfState(cityHash64(customer), customer != '') AS its_customers,
            sum(weight) AS its_calls
        FROM events
        WHERE (name IN {events} OR name IN (SELECT * FROM tagged_features WHERE empty({events})))
            AND attributes[{attribute}] != ''
        GROUP BY segment, event, raw
    )
SELECT
    segment,
    event,
    if(shown, raw, '(other)') AS value,
    uniqExactIfMerge(its_customers) AS customers,
    uniqExactIfMerge(its_users) AS users,
    toUInt64(round(sum(its_calls))) AS calls,
    percent(sum(its_calls), sum(sum(its_calls)) OVER (PARTITION BY segment, event)) AS calls_percent,
    countIf(NOT shown) AS folded
FROM by_value
GROUP BY segment, event, value
ORDER BY segment, event, value = '(other)', users DESC, calls DESC, value
