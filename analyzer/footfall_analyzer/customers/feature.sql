-- In each hour, a source covers a customer from its first event to its last. While a better source covers the
-- customer, the others' events are left out. This needs no user and no id in common, and is right for samples too.
WITH
    seen AS ($rows),
    spans AS (
        SELECT
            customer,
            indexOf($sources, source) AS rank,
            min(time) - toIntervalMillisecond($within_ms) AS first,
            max(time) + toIntervalMillisecond($within_ms) AS last
        FROM seen
        GROUP BY customer, source, toRelativeHourNum(time)
    ),
    covered AS (
        SELECT
            customer AS covered_customer,
            arrayJoin(range(toRelativeHourNum(first), toUInt32(toRelativeHourNum(last) + 1))) AS hour,
            groupArray((rank, first, last)) AS covers
        FROM spans
        GROUP BY covered_customer, hour
    )
SELECT * EXCEPT (covered_customer, hour, covers) REPLACE (toLowCardinality($name) AS name)
FROM seen
ANY LEFT JOIN covered ON customer = covered_customer AND toRelativeHourNum(time) = hour
WHERE NOT arrayExists(cover -> cover.1 < indexOf($sources, source) AND time BETWEEN cover.2 AND cover.3, covers)
