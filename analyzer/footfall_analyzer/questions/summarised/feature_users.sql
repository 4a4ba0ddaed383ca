SELECT * FROM $plain
UNION ALL
SELECT segment_of(customer), name, customer, arrayJoin(arrayFilter((_, bits) -> bitAnd(bits, bit) != 0, ids, used))
FROM (
    SELECT customer, JSONExtract(lane, 'Array(String)') AS names, groupArray(user_id) AS ids, groupArray(its) AS used
    FROM (
        SELECT customer, lane, user_id_of(customer, person) AS user_id, groupBitOr(features) AS its
        FROM user_summaries
        WHERE is_valid(stamp, timezone) AND in_scope(customer)
        GROUP BY customer, person, lane
    )
    GROUP BY customer, lane
)
ARRAY JOIN
    CAST(names, 'Array(LowCardinality(String))') AS name,
    arrayMap(place -> bitShiftLeft(toUInt64(1), place - 1), arrayEnumerate(names)) AS bit
