-- This is planned anew for each batch, at a cost that grows with the types that lambdas take, so those are kept small.
-- A function of a LowCardinality value runs once for each distinct value, which is what makes the patterns cheap.
WITH
    (a, b) -> if(a != '', a, b) AS either,
    (path, part) -> left(replaceAll(path || '/', part, '/:user/'), -1) AS without_user,
    resources AS (
        SELECT
            scopes.spans AS lists,
            -- Reversed, so that the last of a name stands: the collector appends footfall.customer.
            mapFromArrays(
                reverse(described.key),
                reverse(arrayMap(
                    (s, i) -> leftUTF8(coalesce(s, i, ''), {max_name:UInt32}),
                    described.value.stringValue,
                    described.value.intValue
                ))
            ) AS given,
            given['service.name'] AS service_name,
            given['footfall.customer'] AS tied_customer,
            either(given['customer.id'], either(given['tenant.id'], {default_customer:String})) AS resource_customer,
            either(given['user.id'], given['enduser.id']) AS resource_user,
            given['footfall.key'] = {fingerprint:String} AS ours,
            given['service.version'] AS version,
            either(given['deployment.environment.name'], given['deployment.environment']) AS environment
        FROM file({data:String}, {format:String}, {structure:String})
        ARRAY JOIN resourceSpans.resource.attributes AS described, resourceSpans.scopeSpans AS scopes
    ),
    spans AS (
        SELECT
            service_name, tied_customer, resource_customer, resource_user, ours, version, environment,
            span.name AS span_name,
            span.startTimeUnixNano AS started,
            span.endTimeUnixNano AS ended,
            reinterpretAsUInt128(reverse($id_bytes(span.traceId))) AS trace_id,
            reinterpretAsUInt64(reverse($id_bytes(span.spanId))) AS span_id,
            reinterpretAsUInt64(reverse($id_bytes(span.parentSpanId))) AS parent_id,
            span.status.code = 2 AS failed,
            arrayLast(
                (v, k) -> k = 'exception.type',
                arrayFlatten(span.events.attributes.value.stringValue),
                arrayFlatten(span.events.attributes.key)
            ) AS thrown,
            mapFromArrays(
                span.attributes.key,
                arrayMap(
                    (s, i, b, d, list) -> coalesce(s, i, b, d, if(empty(list), '', toJSONString(list))),
                    span.attributes.value.stringValue,
                    span.attributes.value.intValue,
                    span.attributes.value.boolValue,
                    span.attributes.value.doubleValue,
                    arrayMap(
                        list -> arrayMap(v -> coalesce(v.1, v.2, v.3, v.4), list),
                        span.attributes.value.arrayValue.values
                    )
                )
            ) AS own
        FROM resources
        ARRAY JOIN arrayFlatten(lists) AS span
    )
SELECT
    -- Some instrumentations name a span after its URL or its SQL.
    either(
        leftUTF8(
            without_user(
                replaceRegexpOne(toLowCardinality(span_name), {name_tail:String}, '\\1\\2'),
                if(ours OR own['http.route'] != '', '', user_in_path)
            ),
            {max_name:UInt32}
        ),
        '(unnamed)'
    ) AS name,
    fromUnixTimestamp64Micro(toInt64(intDiv(started, 1000)), 'UTC') AS time,
    cityHash64(trace_id, span_id) AS id,
    'otlp' AS source,
    service_name AS service,
    leftUTF8(
        either(tied_customer, either(own['customer.id'], either(own['tenant.id'], resource_customer))),
        {max_name:UInt32}
    ) AS customer,
    user,
    -- `ship` veils a pseudonym with the hash of `user.id`. One under another key would count its person twice, so it
    -- stands for nobody.
    if(ours AND own['footfall.person'] != '', $person, 0) AS person,
    if(ended >= started, (ended - started) / 1e6, NULL) AS duration_ms,
    -- Only a class name is kept, in case a sender has put the message after it.
    extract(
        toLowCardinality(
            leftUTF8(either(own['error.type'], if(failed, either(thrown, 'Error'), '')), {max_name:UInt32})
        ),
        '^(?:[^\\s:(@]|::)+'
    ) AS error,
    mapApply(
        (k, v) -> (
            k,
            if(
                k IN ('url.full', 'url.path', 'http.url', 'http.target') OR multiSearchAny(v, ['?', '#', '@']),
                without_user(replaceRegexpOne(v, {url:String}, {url_kept:String}), user_in_path),
                v
            )
        ),
        mapFilter(
            (k, v) -> length(v) BETWEEN 1 AND {max_value:UInt32}
                AND length(k) <= {max_name:UInt32}
                AND NOT match(toLowCardinality(k), {columns:String})
                -- What an agent of ours captured, a developer chose.
                AND (ours OR k IN {safe_names:Array(String)} OR NOT match(toLowCardinality(k), {identifying:String})),
            mapConcat($attributes, map('service.version', version, 'deployment.environment.name', environment))
        )
    ) AS attributes,
    greatest(1, least(1e9, ifNotFinite(toFloat32OrZero(own['footfall.weight']), 1))) AS weight,
    if(ours, own['footfall.origin'], '') AS origin,
    trace_id,
    span_id,
    parent_id
-- A lambda would work out an alias again for each attribute, so these are columns by now.
FROM (
    SELECT
        *,
        if(own['footfall.person'] = '', either(own['user.id'], either(own['enduser.id'], resource_user)), '') AS user,
        if(user = '', '', '/' || user || '/') AS user_in_path
    FROM spans
)
SETTINGS format_schema = {schema:String}
