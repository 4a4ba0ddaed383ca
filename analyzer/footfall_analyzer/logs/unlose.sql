INSERT INTO losses
SELECT * REPLACE (0 AS count)
FROM losses FINAL
WHERE source = 'log' AND id IN {streams:Array(UInt64)}
