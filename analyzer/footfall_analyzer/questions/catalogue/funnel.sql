/*
title = "Funnel: {steps}"
description = "Where people abandon a task: the users who took each step, after those before it and within the window."
topic = "Journeys"
shape = "categories"
keys = ["number", "step"]
measure = "users"
denominator = "the users who took the first step"

[parameters]
steps = { type = "events", min = 1, max = 32 }
window = { type = "duration", default = "1d", description = "The most time from the first step to the last." }
*/
WITH
    -- The limit ends the search once all are found.
    (SELECT groupArray(name) FROM (SELECT DISTINCT name FROM events WHERE name IN {steps} LIMIT length(arrayDistinct({steps}))))
        AS sent,
    (SELECT groupArray((feature, for_all, arrayMap(c -> segment_of(c), for_customers))) FROM watched WHERE feature IN {steps})
        AS watching,
    arrayMap(step -> indexOf({steps}, step), {steps}) AS step_kinds,
    (starts -> arrayFill(start -> start != 0, starts)) AS carried,
    ((depth, starts) -> (toUInt8(depth + (starts[-1] != 0)), arrayShiftRight(starts, 1))) AS advanced,
    by_user AS (
        SELECT
            segment,
            arraySort(groupArray(moment_of(time, position * 64 + transform(name, {steps}, step_kinds, 0)))) AS moments,
            arrayMap(moment -> toInt64(bitShiftRight(moment, 64)), moments) AS times,
            arrayMap(moment -> bitAnd(toUInt8(moment), 63), moments) AS kinds
        FROM events
        WHERE name IN {steps} AND user_id != 0
        GROUP BY segment, user_id
    ),
    -- Step by step, each event gets the latest start from which the steps so far were taken before it, or 0.
    -- The fold's state is the number of steps taken, and that array.
    reached AS (
        SELECT
            segment,
            arrayFold(
                (state, kind) -> advanced(state.1, carried(arrayMap(
                    (k, t, start) -> start * bitAnd(k = kind, t - start <= {window} * 1000), kinds, times, state.2
                ))),
                arrayPopFront(step_kinds),
                advanced(0, carried(arrayMap((k, t) -> t * (k = 1), kinds, times)))
            ).1 AS depth
        FROM by_user
    ),
    steps AS (
        SELECT
            segment,
            number,
            {steps}[number] AS step,
            countIf(depth >= number) AS took,
            took > 0 OR is_watched(watching, step, segment, has(sent, step)) AS measured
        FROM reached
        ARRAY JOIN arrayEnumerate({steps}) AS number
        GROUP BY segment, number
    )
SELECT
    segment,
    number,
    step,
    if(min(measured) OVER (PARTITION BY segment ORDER BY number), took, NULL) AS users,
    percent(users, max(took) OVER (PARTITION BY segment)) AS users_percent,
    percent(users, lagInFrame(took, 1, took) OVER (PARTITION BY segment ORDER BY number)) AS of_previous_percent
FROM steps
ORDER BY segment, number
