-- Each user's events are paired as arrays, which is several times faster than window functions. A reader that leaves
-- out `attributes` does not pay for them.
WITH
    gathered AS (
        SELECT
            customer,
            user_id,
            any(user) AS user,
            groupArray(toUnixTimestamp64Micro(time)) AS times,
            groupArray(toUInt8(transform(name, $events, arrayEnumerate($events), 0))) AS kinds,
            groupArray(cityHash64($key)) AS keys,
            groupArray(attributes) AS maps,
            -- One line of a log can end one interval and start the next. Elsewhere a tie is a very short interval.
            groupArray(
                bitShiftLeft(toInt128(toUnixTimestamp64Micro(time)), 65)
                + toInt128(position) * 2
                + ((name IN $starts) = (source = 'log'))
            ) AS moments
        FROM events
        WHERE name IN $events
        GROUP BY customer, user_id
    ),
    by_time AS (
        SELECT
            customer,
            user_id,
            user,
            arraySort((_, moment) -> moment, arrayZip(times, kinds, keys), moments) AS happened,
            arraySort((_, moment) -> moment, maps, moments) AS maps,
            -- (time, kind, place): the place counts from 1, so that 0 means no event.
            arrayZip(happened.1, happened.2, arrayEnumerate(happened)) AS steps,
            arrayShiftLeft(steps, 1) AS following,
            arrayReverseFill((_, kind) -> $is_closer[kind], following, following.2) AS closers,
            arrayMap((key, place) -> bitShiftLeft(toUInt64(key), 32) + place, arrayEnumerateDense(happened.3), steps.3) AS ranks
        FROM gathered
    ),
    by_key AS (
        SELECT
            customer,
            user_id,
            user,
            arraySort((_, rank) -> rank, arrayZip(steps, closers, ranks), ranks) AS sorted,
            arraySort((_, rank) -> rank, maps, ranks) AS maps
        FROM by_time
    ),
    neighbours AS (
        SELECT
            customer,
            user_id,
            user,
            this.1.1 AS at,
            own,
            next_attributes,
            $is_start[this.1.2] AS opens,
            bitShiftRight(next.3, 32) = bitShiftRight(this.3, 32) AND (NOT closable OR next.1.3 < this.2.3 + $is_end[next.1.2]) AS next_is_first,
            $is_closer[this.2.2] AS closable,
            if(next_is_first, next.1.2, this.2.2) AS end_kind,
            if(next_is_first, next.1.1, this.2.1) AS end_at,
            opens AND if(next_is_first, $is_end[end_kind], closable) AND end_at - at <= $timeout AS closed,
            bitShiftRight(previous.3, 32) = bitShiftRight(this.3, 32)
                AND $is_start[previous.1.2]
                AND (NOT $is_closer[previous.2.2] OR this.1.3 <= previous.2.3)
                AND at - previous.1.1 <= $timeout AS was_open,
            $is_end[this.1.2] AS ends
        FROM by_key
        ARRAY JOIN
            sorted AS this,
            arrayShiftLeft(sorted, 1) AS next,
            arrayShiftRight(sorted, 1) AS previous,
            maps AS own,
            arrayShiftLeft(maps, 1) AS next_attributes
    )
SELECT
    $name AS name,
    customer,
    user,
    if(opens, time, NULL) AS start,
    multiIf(closed, fromUnixTimestamp64Micro(end_at, 'UTC'), opens, NULL, time) AS end,
    if(closed, (end_at - at) / 1000, NULL) AS duration_ms,
    if(closed AND next_is_first, mapUpdate(next_attributes, own), own) AS attributes,
    CAST(multiIf(closed, 1, opens, 2, 3), 'Enum8(''closed'' = 1, ''unclosed'' = 2, ''unopened'' = 3)') AS status,
    if(closed, $events[end_kind], '') AS ended_by,
    fromUnixTimestamp64Micro(at, 'UTC') AS time,
    user_id
FROM neighbours
WHERE opens OR (ends AND NOT was_open)
