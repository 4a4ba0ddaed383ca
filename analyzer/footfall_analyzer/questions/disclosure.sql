SELECT key, uniqExact(value), countIf(NOT shared)
FROM (
    SELECT segment, key, attributes[key] AS value, may_show(key, value) AS shared
    FROM events
    ARRAY JOIN {attributes} AS key
    WHERE value IN {values}
    GROUP BY segment, key, value
)
GROUP BY key
