SELECT * REPLACE (fromUnixTimestamp64Micro(time, 'UTC') AS time)
FROM file(
    {data:String},
    JSONCompactEachRow,
    'name String, time Int64, id UInt64, source String, service String, customer String, user String, person UInt64,
     duration_ms Nullable(Float64), error String, attributes Map(String, String), weight Float32, origin String,
     stream UInt64, position UInt64, trace_id UInt128, span_id UInt64, parent_id UInt64'
)
