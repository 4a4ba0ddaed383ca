-- A newer summary may be one that another process is still writing.
SELECT table, toUInt64(partition) AS stamp
FROM system.parts
WHERE database = currentDatabase() AND active
    AND table IN ('summaries', 'feature_summaries', 'user_summaries', 'feature_day_summaries', 'user_day_summaries')
GROUP BY table, stamp
QUALIFY max(max(modification_time)) OVER (PARTITION BY stamp) < now() - INTERVAL 10 MINUTE
