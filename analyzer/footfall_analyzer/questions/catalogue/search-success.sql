/*
title = "What people search for, and whether they find it"
description = "Each search term, with the share of its searches that had a hit."
topic = "Quality"
shape = "categories"
measure = "searches"
denominator = "the searches whose number of hits is known"

[parameters]
event = { type = "event", default = "search" }
term = { type = "attribute", default = "query" }
hits = { type = "attribute", default = "hits", description = "A number of results, or true or false." }
*/
WITH by_term AS (
    WITH coalesce(toFloat64OrNull(attributes[{hits}]), map('true', 1, 'false', toNullable(0))[attributes[{hits}]]) AS results
    SELECT
        segment,
        lowerUTF8(trimBoth(attributes[{term}])) AS raw,
        raw = '' OR may_show({term}, raw) AS shown,
        uniqExactIfState(user_id, user_id != 0) AS its_users,
        sum(weight) AS its_searches,
        sumIf(weight, results > 0) AS found,
        sumIf(weight, results IS NOT NULL) AS known
    FROM events
    WHERE name = {event}
    GROUP BY segment, raw
)
SELECT
    segment,
    multiIf(raw = '', '(none)', shown, raw, '(other)') AS term,
    uniqExactIfMerge(its_users) AS users,
    toUInt64(round(sum(its_searches))) AS searches,
    percent(sum(found), sum(known)) AS found_percent,
    countIf(NOT shown) AS folded
FROM by_term
GROUP BY segment, term
ORDER BY segment, term IN ('(other)', '(none)'), searches DESC, term
