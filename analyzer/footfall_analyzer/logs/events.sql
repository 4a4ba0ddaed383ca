SELECT
    {names:Array(String)}[rule] AS name,
    fromUnixTimestamp64Micro(parsed.time, 'UTC') AS time,
    -- The line makes identical records separate events. The twin does so for rules of one name that both match.
    cityHash64(stream, line, {twins:Array(UInt16)}[rule]) AS id,
    {source:String} AS source,
    {service:String} AS service,
    customer,
    if(parsed.user = '-', '', parsed.user) AS user,
    $duration_ms AS duration_ms,
    $error AS error,
    $attributes AS attributes,
    concat(path, ':', toString(line)) AS origin,
    stream,
    line AS position
FROM file(
    {data:String},
    ArrowStream,
    'rule UInt16, time Int64, line UInt64, stream UInt64, path String, customer String, user String,
     attributes Map(String, String), user_agent UInt32'
) AS parsed
