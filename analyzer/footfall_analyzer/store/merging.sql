-- A month that is still growing is rewritten only when it has grown by a tenth, so that the work stays in proportion.
SELECT partition_id
FROM system.parts
WHERE database = currentDatabase() AND table = 'event_rows' AND active
GROUP BY partition_id
HAVING count() > 1 AND (
    {everything:Bool}
    OR sum(rows) > 1.1 * max(rows)
    OR (max(modification_time) < now() - INTERVAL 1 HOUR AND partition_id < toString(toYYYYMM(now())))
)
ORDER BY partition_id
