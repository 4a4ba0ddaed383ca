SELECT segment_of(customer), customer, user_id, eve + bit
FROM (
    SELECT customer, user_id_of(customer, person) AS user_id, eve, groupBitOr(days) AS active
    FROM user_summaries
    WHERE is_valid(stamp, timezone) AND in_scope(customer)
    GROUP BY customer, person, eve
)
ARRAY JOIN bitPositionsToArray(active) AS bit
