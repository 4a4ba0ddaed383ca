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
    (t -> intDiv(toUnixTimestamp64Micro(t), {window} * 1000)) AS slot_of,
    -- As one value, the anchors are worked out only once.
    (
        SELECT groupArray((customer, person, at, place))
        FROM (
            SELECT customer, person, max(time) AS at, toUInt64(max(moment_of(time, position))) AS place
            FROM counted_rows
            WHERE name = {event} AND person != 0 AND in_period(time) AND in_scope(customer)
            GROUP BY customer, person
        )
    ) AS latest_uses,
    anchors AS (
        SELECT one.1 AS customer, one.2 AS person, one.3 AS at, one.4 AS place FROM (SELECT arrayJoin(latest_uses) AS one)
    ),
    -- One look-up sets aside nearly all events, ahead of the join.
    nearby AS (
        SELECT customer, person, time, position, toString(name) AS step
        FROM counted_rows
        WHERE in_period(time) AND in_scope(customer)
            AND time >= assumeNotNull((SELECT min(at) FROM anchors)) - toIntervalMillisecond({window})
            AND person + toUInt64(slot_of(time)) IN (SELECT person + toUInt64(slot_of(at) + arrayJoin([0, sign])) FROM anchors)
    ),
    by_user AS (
        WITH (sign * dateDiff('microsecond', at, time), sign * (toInt64(position) - toInt64(place))) AS distance
        SELECT
            segment_of(customer) AS segment,
            groupArraySortedIf({steps})((distance, step), distance > (0, 0) AND distance.1 <= {window} * 1000).2 AS names
        FROM nearby
        ANY LEFT JOIN anchors USING (customer, person)
        GROUP BY customer, person
        HAVING max(step = {event} AND time = at)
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
