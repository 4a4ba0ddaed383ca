/*
title = "Which route people prefer"
description = "Several ways to do one task, side by side. A user prefers the one that they take more than any other."
topic = "Journeys"
shape = "categories"
measure = "preferred_by"
denominator = "the calls of all these events, and the users who took any"

[parameters]
events = { type = "events", min = 2, description = "One event for each route." }
*/
WITH
    by_user AS (
        SELECT segment, user_id, sumForEach(arrayMap(route -> if(route = name, its_calls, 0), {events})) AS counts
        FROM (SELECT segment, user_id, name, sum(weight) AS its_calls FROM events WHERE name IN {events} GROUP BY ALL)
        GROUP BY segment, user_id
    ),
    by_route AS (
        SELECT
            segment,
            route,
            sum(taken) AS all_calls,
            sum(all_calls) OVER (PARTITION BY route) > 0 OR route IN (SELECT feature FROM watched) AS measured,
            countIf(user_id != 0 AND taken > 0) AS takers,
            countIf(user_id != 0 AND arrayCount(other -> other >= taken, counts) = 1) AS fans
        FROM by_user
        ARRAY JOIN {events} AS route, counts AS taken
        GROUP BY segment, route
    )
SELECT
    segment,
    route,
    if(measured, takers, NULL) AS users,
    if(measured, fans, NULL) AS preferred_by,
    if(measured, toUInt64(round(all_calls)), NULL) AS calls,
    percent(if(measured, all_calls, NULL), sum(all_calls) OVER (PARTITION BY segment)) AS calls_percent
FROM by_route
ORDER BY segment, preferred_by DESC, calls DESC, route
