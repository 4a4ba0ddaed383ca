/*
title = "What people do {direction} {event}"
description = "The paths that lead from an event, or to it. Each user counts once, by their latest use of it."
topic = "Journeys"
shape = "categories"
denominator = "the users of the event"

[parameters]
event = { type = "event" }
direction = { type = "choice", choices = ["after", "before"], default = "after" }
steps = { type = "integer", min = 1, max = 10, default = 2, description = "How many events to follow." }
window = { type = "duration", default = "30m", description = "How far from the event to look." }
limit = { type = "integer", min = 1, default = 25, description = "The rest are put together as (other)." }
*/
WITH
    if({direction} = 'after', 1, -1) AS sign,
    anchors AS (
        SELECT segment, user_id, max((toUnixTimestamp64Micro(time), position)) AS latest, latest.1 AS at, latest.2 AS place
        FROM events
        WHERE name = {event} AND user_id != 0
        GROUP BY segment, user_id
    ),
    by_user AS (
        SELECT
            anchors.segment AS segment,
            arrayMap(step -> step.3, groupArraySortedIf({steps})(
                (sign * (micros - at), sign * (toInt64(position) - toInt64(place)), toString(name)) AS distance,
                (distance.1, distance.2) > (0, 0)
            )) AS names
        FROM (SELECT user_id, toUnixTimestamp64Micro(time) AS micros, position, name FROM events) AS all_events
        JOIN anchors USING (user_id)
        WHERE sign * (micros - at) BETWEEN 0 AND {window} * 1000
        GROUP BY anchors.segment, user_id
    ),
    ranked AS (
        SELECT
            segment,
            arrayConcat([{event}], names, if(length(names) < {steps}, [if(sign > 0, '(end)', '(start)')], [])) AS outward,
            arrayStringConcat(if(sign > 0, outward, arrayReverse(outward)), ' > ') AS whole,
            count() AS takers,
            row_number() OVER (PARTITION BY segment ORDER BY takers DESC, whole) AS rank
        FROM by_user
        GROUP BY segment, names
    )
SELECT
    segment,
    if(rank <= {limit}, whole, '(other)') AS path,
    sum(takers) AS users,
    percent(users, sum(users) OVER (PARTITION BY segment)) AS users_percent
FROM ranked
GROUP BY segment, path
ORDER BY segment, min(rank)
