SELECT
    {names:Array(String)}[rule] AS name,
    fromUnixTimestamp64Micro(parsed.time, 'UTC') AS time,
    -- The line makes identical records separate events. The twin does so for rules of one name that both match.
    cityHash64(stream, line, {twins:Array(UInt16)}[rule]) AS id,
    toLowCardinality({source:String}) AS source,
    toLowCardinality({service:String}) AS service,
    customer,
    -- Layouts pad names to a width, and write a dash for nobody.
    if(trimBoth(parsed.user) = '-', '', trimBoth(parsed.user)) AS user,
    mapFilter(
        (key, value) -> notEmpty(key) AND notEmpty(value),
        mapFromArrays({keys:Array(Array(String))}[rule], $values)
    ) AS attributes,
    $duration_ms AS duration_ms,
    $error AS error,
    concat(path, ':', toString(line)) AS origin,
    stream,
    line AS position
FROM file({events:String}, ArrowStream, {structure:String}) AS parsed
