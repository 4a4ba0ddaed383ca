SELECT
    toUInt32(partition_id) AS month,
    arraySort(groupArray((name, rows, bytes_on_disk))) AS parts,
    sum(rows),
    month < toYYYYMM(now()) OR max(modification_time) < now() - INTERVAL 10 MINUTE AS is_settled
FROM system.parts
WHERE database = currentDatabase() AND table = 'event_rows' AND active
GROUP BY month
