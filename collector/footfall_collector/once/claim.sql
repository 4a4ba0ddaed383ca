INSERT INTO event_times (id, time)
SELECT id, fromUnixTimestamp64Micro(time, 'UTC')
FROM system.one
ARRAY JOIN {ids:Array(UInt64)} AS id, {times:Array(Int64)} AS time
