-- A part of level 0 has never been merged, and may hold duplicates.
-- A month that is still growing is rewritten only when it has grown by a tenth, so that the work stays in proportion.
SELECT partition_id
FROM system.parts
WHERE database = currentDatabase() AND table = 'event_rows' AND active
GROUP BY partition_id
HAVING (count() > 1 OR min(level) = 0) AND (
    {everything:Bool}
    OR sum(rows) > 1.1 * maxIf(rows, level > 0)
    OR (max(modification_time) < now() - INTERVAL 1 HOUR AND partition_id < toString(toYYYYMM(now())))
)
ORDER BY partition_id
