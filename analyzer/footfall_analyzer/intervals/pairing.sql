-- Each user's events are paired as arrays, which is several times faster than window functions. Every array has its
-- price, so an event is only a key and a moment: one number that sorts by time and position, and ends in the event's
-- kind, which is its place in the list of events.
WITH
    $names AS names,
    $starts AS starts,
    $is_start AS is_start,
    $is_end AS is_end,
    $is_closer AS is_closer,
    $is_closing_end AS is_closing_end,
    $timeout AS timeout,
    has(is_closer, 1) AS has_closers,
    (moment -> toInt64(bitShiftRight(moment, 64))) AS time_of,
    (moment -> bitAnd(toUInt8(moment), 127)) AS kind_of,
    gathered AS (
        SELECT
            customer,
            user_id,
            any(user) AS user,
            groupArray(
                bitShiftLeft(toInt128(toUnixTimestamp64Micro(time)), 64)
                + (
                    bitShiftLeft(position, 8)
                    -- One line of a log can end one interval and start the next. Elsewhere a tie is a brief interval.
                    + 128 * ((name IN starts) = (source = 'log'))
                    + transform(name, names, arrayEnumerate(names), 0)
                )
            ) AS moments,
            groupArray($key) AS keys,
            groupArray($detail) AS details
        FROM events
        WHERE name IN names
        GROUP BY customer, user_id
    ),
    by_time AS (
        SELECT
            customer,
            user_id,
            user,
            arraySort((_, moment) -> moment, arrayZip(moments, keys), moments) AS steps,
            arraySort((_, moment) -> moment, details, moments) AS details,
            -- For each event, the next that closes everything, or 0.
            arrayShiftLeft(arrayMap(moment -> moment * is_closer[kind_of(moment)], steps.1), 1) AS following,
            if(has_closers, arrayReverseFill(closer -> closer != 0, following), moments) AS closers,
            -- Only the events of one slot can pair: those with one key, up to one closer. An end that is itself a
            -- closer belongs to the slot that it closes.
            arrayMap(
                (key, moment, closer) -> cityHash64(key, if(is_closing_end[kind_of(moment)], moment, closer)),
                steps.2, steps.1, closers
            ) AS keys_until_closers,
            arrayEnumerateDense(if(has_closers, keys_until_closers, steps.2)) AS slots,
            arrayMap((slot, place) -> bitShiftLeft(toUInt64(slot), 32) + place, slots, arrayEnumerate(slots)) AS ranks
        FROM gathered
    ),
    by_slot AS (
        SELECT
            customer,
            user_id,
            user,
            arraySort((_, rank) -> rank, arrayZip(steps.1, slots, closers), ranks) AS sorted,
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
            time_of(this) AS at,
            is_start[kind_of(this)] AS opens,
            is_end[kind_of(this)] AS ends,
            next_slot = slot AS has_next,
            if(has_next, next, if(has_closers, closer, toInt128(0))) AS last,
            time_of(last) AS end_at,
            kind_of(last) AS end_kind,
            -- `least` is AND without its short circuit, which here costs more than it saves.
            least(opens, bitOr(is_end[end_kind], is_closer[end_kind]), end_at - at <= timeout) AS closed,
            closed AND has_next AND is_end[end_kind] AND NOT is_start[end_kind] AS has_own_end,
            least(previous_slot = slot, is_start[kind_of(previous)], at - time_of(previous) <= timeout) AS was_open
        FROM by_slot
        ARRAY JOIN
            sorted.1 AS this,
            sorted.2 AS slot,
            sorted.3 AS closer,
            arrayShiftLeft(sorted.1, 1) AS next,
            arrayShiftLeft(sorted.2, 1) AS next_slot,
            arrayShiftRight(sorted.1, 1) AS previous,
            arrayShiftRight(sorted.2, 1) AS previous_slot,
            $details AS own,
            arrayShiftLeft($details, 1) AS next_detail
    )
SELECT
    $name AS name,
    customer,
    user,
    if(opens, time, NULL) AS start,
    multiIf(closed, fromUnixTimestamp64Micro(end_at, 'UTC'), opens, NULL, time) AS end,
    if(closed, (end_at - at) / 1000, NULL) AS duration_ms,
    $detail_column
    CAST(multiIf(closed, 1, opens, 2, 3), 'Enum8(''closed'' = 1, ''unclosed'' = 2, ''unopened'' = 3)') AS status,
    if(closed, names[end_kind], '') AS ended_by,
    fromUnixTimestamp64Micro(at, 'UTC') AS time,
    user_id
FROM neighbours
WHERE bitOr(opens, least(ends, NOT was_open))
