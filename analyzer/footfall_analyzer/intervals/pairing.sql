-- Each user's events are paired as arrays, which is several times faster than window functions. They are put in order
-- of time, to find the next event that closes everything, and then in order of key, where an end follows its start.
WITH
    gathered AS (
        SELECT
            customer,
            user_id,
            any(user) AS user,
            groupArray(toUnixTimestamp64Micro(time)) AS times,
            groupArray(toUInt8(transform(name, $events, arrayEnumerate($events), 0))) AS kinds,
            groupArray(cityHash64($key)) AS keys,
            groupArray($detail) AS details,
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
            arraySort((_, moment) -> moment, details, moments) AS details,
            -- (time, kind, place): the place counts from 1, so that 0 means no event.
            arrayZip(happened.1, happened.2, arrayEnumerate(happened)) AS steps,
            arrayShiftLeft(steps, 1) AS following,
            arrayReverseFill((_, kind) -> $is_closer[kind], following, following.2) AS closers,
            arrayEnumerateDense(happened.3) AS key_numbers,
            arrayMap((key, place) -> bitShiftLeft(toUInt64(key), 32) + place, key_numbers, steps.3) AS ranks
        FROM gathered
    ),
    -- Each item of `sorted` is (step, the next step that closes everything, rank).
    by_key AS (
        SELECT
            customer,
            user_id,
            user,
            arraySort((_, rank) -> rank, arrayZip(steps, closers, ranks), ranks) AS sorted,
            arraySort((_, rank) -> rank, details, ranks) AS details
        FROM by_time
    ),
    neighbours AS (
        SELECT
            customer,
            user_id,
            user,
            own,
            next_detail,
            this.1.1 AS at,
            $is_start[this.1.2] AS opens,
            $is_end[this.1.2] AS ends,
            $is_closer[this.2.2] AS closable,
            bitShiftRight(next.3, 32) = bitShiftRight(this.3, 32)
                AND (NOT closable OR next.1.3 < this.2.3 + $is_end[next.1.2]) AS next_is_first,
            if(next_is_first, next.1.2, this.2.2) AS end_kind,
            if(next_is_first, next.1.1, this.2.1) AS end_at,
            opens AND if(next_is_first, $is_end[end_kind], closable) AND end_at - at <= $timeout AS closed,
            bitShiftRight(previous.3, 32) = bitShiftRight(this.3, 32)
                AND $is_start[previous.1.2]
                AND (NOT $is_closer[previous.2.2] OR this.1.3 <= previous.2.3)
                AND at - previous.1.1 <= $timeout AS was_open
        FROM by_key
        ARRAY JOIN
            sorted AS this,
            arrayShiftLeft(sorted, 1) AS next,
            arrayShiftRight(sorted, 1) AS previous,
            details AS own,
            arrayShiftLeft(details, 1) AS next_detail
    )
SELECT
    $name AS name,
    customer,
    user,
    if(opens, time, NULL) AS start,
    multiIf(closed, fromUnixTimestamp64Micro(end_at, 'UTC'), opens, NULL, time) AS end,
    if(closed, (end_at - at) / 1000, NULL) AS duration_ms,
    if(closed AND next_is_first, $both_details, own) AS $detail_name,
    CAST(multiIf(closed, 1, opens, 2, 3), 'Enum8(''closed'' = 1, ''unclosed'' = 2, ''unopened'' = 3)') AS status,
    if(closed, $events[end_kind], '') AS ended_by,
    fromUnixTimestamp64Micro(at, 'UTC') AS time,
    user_id
FROM neighbours
WHERE opens OR (ends AND NOT was_open)
