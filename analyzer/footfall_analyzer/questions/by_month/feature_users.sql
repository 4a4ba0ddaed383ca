SELECT segment_of(customer), name, customer, arrayJoin(arrayFilter((_, bits) -> bitAnd(bits, bit) != 0, ids, used))
FROM (
    SELECT customer, lane, groupArray(user_id) AS ids, groupArray(its) AS used
    FROM (
        SELECT customer, lane, user_id_of(customer, person) AS user_id, groupBitOr(features) AS its
        FROM user_summaries
        WHERE is_valid(stamp, timezone) AND in_scope(customer)
        GROUP BY customer, person, lane
    )
    GROUP BY customer, lane
) AS by_lane
JOIN (
    SELECT DISTINCT cityHash64(names) AS lane, toLowCardinality(feature) AS name, bitShiftLeft(toUInt64(1), place - 1) AS bit
    FROM summaries
    ARRAY JOIN lanes AS names
    ARRAY JOIN names AS feature, arrayEnumerate(names) AS place
    WHERE is_valid(stamp, timezone)
) AS bits_of_lanes USING (lane)
