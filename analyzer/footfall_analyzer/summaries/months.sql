SELECT
    toUInt32(partition_id) AS month,
    arrayReverseSort(groupArray((rows, name, bytes_on_disk))) AS largest_first,
    month < toYYYYMM(now()) OR max(modification_time) < now() - INTERVAL 10 MINUTE AS is_settled
FROM system.parts
WHERE database = currentDatabase() AND table = 'event_rows' AND active AND rows > 0
GROUP BY month
