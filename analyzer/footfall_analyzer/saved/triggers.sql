-- When each customer's last such event ended: what a span saves is in the database only then.
SELECT customer, max(time + toIntervalMicrosecond(toInt64(ifNull(duration_ms, 0) * 1000)) AS ended)
FROM events
WHERE name IN {events:Array(String)} AND customer != ''
    AND time > {now:DateTime64(6, 'UTC')} - INTERVAL 1 WEEK AND ended <= {now:DateTime64(6, 'UTC')}
GROUP BY customer
