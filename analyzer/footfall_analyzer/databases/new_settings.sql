SELECT name, customer, content, user, if(name IN {safe:Array(String)}, given, $masked_given) AS value
FROM file(
    {data:String},
    JSONCompactEachRow,
    'customer String, content UInt64, settings Array(Tuple(String, String, String))'
)
ARRAY JOIN settings.1 AS name, settings.2 AS user, settings.3 AS given
