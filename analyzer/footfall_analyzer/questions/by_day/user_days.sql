SELECT segment, customer, user_id, toDate(in_zone(first)) AS day
FROM (
    SELECT segment_of(customer) AS segment, customer, user_id_of(customer, person) AS user_id, firsts
    FROM user_day_summaries
    WHERE is_valid(stamp, timezone) AND in_scope(customer)
)
ARRAY JOIN arrayFilter(moment -> is_summarised(moment), firsts) AS first
