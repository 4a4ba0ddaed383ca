SELECT * REPLACE (
    fromUnixTimestamp64Micro(time, 'UTC') AS time,
    mapApply((name, users) -> ($masked_name, users), holders) AS holders
)
FROM file(
    {data:String},
    JSONEachRow,
    'database String, query String, customer String, occasion UInt64, time Int64, ok UInt8, error String,
     duration_ms Float64, rows UInt64, content UInt64, per_user Bool, total Nullable(UInt64),
     holders Map(String, UInt64)'
)
