/*
title = "Which customers are fading"
description = """
Each customer's last stretch of time against the one before it, up to the end of the period or the latest data. \
A fall is put down to missing data if a source has gone quiet, or lost enough events to matter."""
topic = "Customers"
shape = "table"
keys = ["customer"]
measure = "change_percent"
denominator = "each customer's active users in the earlier stretch, or its calls if it had no known users"

[parameters]
window = { type = "duration", default = "28d", description = "The length of each stretch." }
fall = { type = "number", min = 1, max = 100, default = 30, description = "The fall, in percent, that is fading." }
*/
WITH
    toIntervalMillisecond({window}) AS stretch,
    assumeNotNull((SELECT least(period_until, now64(6), max(time) + toIntervalMicrosecond(1)) FROM event_rows)) AS finish,
    -- A number is grouped by much faster than two more texts.
    ((a_source, a_service) -> cityHash64(a_source) + 3 * cityHash64(a_service)) AS feed_of,
    -- Both stretches are read wherever the period starts.
    feeds AS (
        SELECT
            customer,
            feed_of(source, service) AS feed,
            uniqExactIfState(person, person != 0 AND time < finish - stretch) AS feed_users_before,
            uniqExactIfState(person, person != 0 AND time >= finish - stretch) AS feed_users,
            sumIf(weight, time < finish - stretch) AS feed_calls_before,
            sumIf(weight, time >= finish - stretch) AS feed_calls,
            max(time) AS feed_last
        FROM counted_rows
        WHERE time >= finish - stretch - stretch AND time < finish AND in_scope(customer) AND customer != ''
        GROUP BY customer, feed
    ),
    finish - toIntervalMillisecond(intDiv({window}, 4)) AS lately,
    listening AS (
        SELECT customer, feed_of(source, service) FROM measurements WHERE until >= lately AND (for_all OR customer != '')
    ),
    by_customer AS (
        SELECT
            customer,
            uniqExactIfMerge(feed_users_before) AS users_before,
            uniqExactIfMerge(feed_users) AS users_now,
            toUInt64(round(sum(feed_calls_before))) AS calls_before,
            toUInt64(round(sum(feed_calls))) AS calls_now,
            max(feed_last) AS last,
            max(feed_last < lately AND (customer, feed) NOT IN listening AND ('', feed) NOT IN listening) AS went_quiet
        FROM feeds
        GROUP BY customer
    ),
    lost AS (
        SELECT customer, sum(count) AS lost_events
        FROM losses
        WHERE kind != 'incomplete' AND time >= finish - stretch
        GROUP BY customer
    ),
    if(users_before > 0, percent(users_now - users_before, users_before), percent(calls_now - calls_before, calls_before)) AS change,
    went_quiet AND calls_now = 0 AS is_unmeasured
SELECT
    segment_of(customer) AS segment,
    customer,
    multiIf(
        calls_before = 0, 'new',
        change <= -{fall} AND (went_quiet OR (lost_events > 0 AND 4 * lost_events >= calls_before - calls_now)), 'missing data',
        change <= -{fall}, 'fading',
        change >= {fall}, 'growing',
        'steady'
    ) AS status,
    users_before,
    if(is_unmeasured, NULL, users_now) AS users,
    if(is_unmeasured, NULL, change) AS change_percent,
    calls_before,
    if(is_unmeasured, NULL, calls_now) AS calls,
    toDate(in_zone(last)) AS last_seen
FROM by_customer
LEFT JOIN lost USING (customer)
ORDER BY segment, indexOf(['fading', 'missing data', 'steady', 'growing', 'new'], status), change, customer
