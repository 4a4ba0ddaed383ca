/*
title = "Which route people prefer"
description = "Several ways to do one task, side by side. A user prefers the one that they take more than any other."
topic = "Journeys"
shape = "categories"
measure = "preferred_by"
denominator = "the calls of all these events"

[parameters]
events = { type = "events", min = 1, description = "One event for each route, unless an attribute names the route." }
attribute = { type = "attribute", default = "", description = "The attribute that names the route." }
*/
WITH
    (SELECT groupArray((feature, for_all, arrayMap(c -> segment_of(c), for_customers))) FROM watched WHERE feature IN {events})
        AS watching,
    named AS (
        SELECT segment, attributes[{attribute}] AS raw, customer, user_id, weight
        FROM events
        WHERE {attribute} != '' AND name IN {events} AND raw != ''
    ),
    taken AS (
        SELECT segment, user_id, name AS raw, sum(weight) AS its_calls
        FROM events
        WHERE {attribute} = '' AND name IN {events}
        GROUP BY segment, user_id, raw
        UNION ALL
        SELECT segment, user_id, raw, sum(weight) FROM named GROUP BY segment, user_id, raw
    ),
    rare AS (SELECT segment, raw FROM named GROUP BY segment, raw HAVING NOT may_show({attribute}, raw)),
    by_user AS (
        SELECT segment, user_id, groupArray(raw) AS routes, groupArray(its_calls) AS counts
        FROM taken
        GROUP BY segment, user_id
    ),
    -- An event that nobody took has a row too, with zeros if it was measured.
    by_route AS (
        SELECT
            segment,
            if((segment, raw) IN rare, '(other)', raw) AS route,
            sum(times) AS all_calls,
            all_calls > 0 OR is_watched(watching, route, segment, sum(all_calls) OVER (PARTITION BY route) > 0) AS measured,
            uniqExactIf(user_id, user_id != 0 AND times > 0) AS takers,
            countIf(user_id != 0 AND times = most AND is_clear) AS fans,
            uniqExactIf(raw, route != raw) AS folded
        FROM (
            SELECT
                segment,
                user_id,
                arrayMax(counts) AS most,
                countEqual(counts, most) = 1 AS is_clear,
                arrayConcat(routes, if({attribute} = '', {events}, [])) AS all_routes,
                arrayResize(counts, length(all_routes)) AS all_counts
            FROM by_user
        )
        ARRAY JOIN all_routes AS raw, all_counts AS times
        GROUP BY segment, route
    )
SELECT
    segment,
    route,
    if(measured, takers, NULL) AS users,
    if(measured, fans, NULL) AS preferred_by,
    if(measured, toUInt64(round(all_calls)), NULL) AS calls,
    percent(if(measured, all_calls, NULL), sum(all_calls) OVER (PARTITION BY segment)) AS calls_percent,
    folded
FROM by_route
ORDER BY segment, route = '(other)', preferred_by DESC, calls DESC, route
