SELECT id, arraySort(groupUniqArray(toUnixTimestamp64Micro(time))) AS times
FROM event_times
WHERE id IN {ids:Array(UInt64)}
GROUP BY id
HAVING length(times) >= {at_least:UInt8}
