-- The complete pulls before the period's end. One from before its start still tells how things stood.
SELECT
    segment_of(customer) AS segment,
    * REPLACE (in_zone(time) AS time),
    time = max(time) OVER (PARTITION BY query, customer) AS latest
FROM (SELECT * EXCEPT (latest) FROM snapshots WHERE time < period_until AND in_scope(customer))
