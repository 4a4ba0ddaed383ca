-- A function of a LowCardinality value runs once for each distinct value, which is what makes the patterns cheap.
WITH
    v -> coalesce(v.stringValue, toString(v.intValue), toString(v.boolValue), toString(v.doubleValue)) AS scalar,
    list -> mapFromArrays(
        list.key,
        arrayMap(
            v -> ifNull(
                scalar(v),
                if(empty(v.arrayValue.values), '', toJSONString(arrayMap(item -> scalar(item), v.arrayValue.values)))
            ),
            list.value
        )
    ) AS as_map,
    id -> if({hex_ids:Bool}, unhex(id), id) AS id_bytes,
    (a, b) -> if(a != '', a, b) AS either,
    resources AS (
        SELECT
            scopeSpans,
            -- The collector appends this one, so the last stands.
            arrayLast(a -> a.key = 'footfall.customer', resource.attributes).value.stringValue AS tied_customer,
            as_map(resource.attributes) AS given,
            given['service.name'] AS service,
            either(given['customer.id'], either(given['tenant.id'], {default_customer:String})) AS resource_customer,
            either(given['user.id'], given['enduser.id']) AS resource_user,
            given['footfall.key'] = {fingerprint:String} AS ours,
            mapFilter(
                (k, v) -> k IN ('service.version', 'deployment.environment', 'deployment.environment.name'), given
            ) AS inherited
        FROM (
            SELECT each.resource AS resource, each.scopeSpans AS scopeSpans
            FROM file({data:String}, {format:String}, {structure:String})
            ARRAY JOIN resourceSpans AS each
        )
    ),
    spans AS (
        SELECT
            tied_customer, service, resource_customer, resource_user, ours, inherited,
            span.name AS span_name,
            span.startTimeUnixNano AS started,
            span.endTimeUnixNano AS ended,
            reinterpretAsUInt128(reverse(id_bytes(span.traceId))) AS trace_id,
            reinterpretAsUInt64(reverse(id_bytes(span.spanId))) AS span_id,
            reinterpretAsUInt64(reverse(id_bytes(span.parentSpanId))) AS parent_id,
            span.status.code = 2 AS failed,
            arrayLast(a -> a.key = 'exception.type', arrayFlatten(span.events.attributes)).value.stringValue AS thrown,
            as_map(span.attributes) AS own
        FROM resources
        ARRAY JOIN arrayFlatten(scopeSpans.spans) AS span
    )
SELECT
    -- Some instrumentations name a span after its URL or its SQL.
    either(
        leftUTF8(
            replaceRegexpOne(
                toLowCardinality(span_name),
                '(?s)(/[^ ?]*)\\?.*|^((?i:SELECT|INSERT|UPDATE|DELETE|WITH|CALL|MERGE))\\s.*[\'=(].*',
                '\\1\\2'
            ),
            {max_name:UInt32}
        ),
        '(unnamed)'
    ) AS name,
    fromUnixTimestamp64Micro(toInt64(intDiv(started, 1000)), 'UTC') AS time,
    cityHash64(trace_id, span_id) AS id,
    'otlp' AS source,
    leftUTF8(spans.service, {max_name:UInt32}) AS service,
    leftUTF8(
        ifNull(tied_customer, either(own['customer.id'], either(own['tenant.id'], resource_customer))),
        {max_name:UInt32}
    ) AS customer,
    -- `ship` veils a pseudonym with the hash of `user.id`. One under another key would count its person twice, so it
    -- stands for nobody.
    if(own['footfall.person'] = '', either(own['user.id'], either(own['enduser.id'], resource_user)), '') AS user,
    if(
        ours AND own['footfall.person'] != '',
        bitXor(
            reinterpretAsUInt64(reverse(unhex(own['footfall.person']))),
            if(own['user.id'] = '', 0, reinterpretAsUInt64(HMAC('sha256', own['user.id'], unhex({key:String}))))
        ),
        0
    ) AS person,
    if(ended >= started, (ended - started) / 1e6, NULL) AS duration_ms,
    -- Only a class name is kept, in case a sender has put the message after it.
    extract(
        toLowCardinality(
            leftUTF8(either(own['error.type'], if(failed, either(thrown, 'Error'), '')), {max_name:UInt32})
        ),
        '^(?:[^\\s:(@]|::)+'
    ) AS error,
    mapApply(
        (k, v) -> (k, if(multiSearchAny(v, ['?', '#', '@']), replaceRegexpOne(v, {url:String}, {url_kept:String}), v)),
        mapFilter(
            (k, v) -> length(v) BETWEEN 1 AND {max_value:UInt32}
                AND length(k) <= {max_name:UInt32}
                AND NOT match(toLowCardinality(k), '^(footfall\\..*|(customer|tenant|user|enduser)\\.id|error\\.type)$')
                -- What an agent of ours captured, a developer chose.
                AND (ours OR k IN {kept:Array(String)} OR NOT match(toLowCardinality(k), {identifying:String})),
            mapConcat(own, inherited)
        )
    ) AS attributes,
    toFloat32OrZero(own['footfall.weight']) AS given_weight,
    if(given_weight BETWEEN 1 AND 1e9, given_weight, 1) AS weight,
    trace_id,
    span_id,
    parent_id
FROM spans
SETTINGS format_schema = {schema:String}
