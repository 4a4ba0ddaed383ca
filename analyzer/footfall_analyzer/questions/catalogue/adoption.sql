/*
title = "Who uses each feature"
description = "Customers, users and calls for every feature that was used."
topic = "Features"
shape = "categories"
measure = "users"
denominator = "the active users of the customers for whom the feature was measured"
*/
WITH
    active AS (
        SELECT segment, customer, countIf(user_id != 0) AS at_customer, sum(at_customer) OVER (PARTITION BY segment) AS in_all
        FROM users
        GROUP BY segment, customer
    ),
    -- A feature that is measured for only some customers is set against the users of those.
    by_customer AS (
        SELECT segment, name, customer, max(is_used) AS used, sum(its_calls) AS all_calls, max(is_limited) AS limited
        FROM (
            SELECT segment, name, customer, true AS is_used, calls AS its_calls, false AS is_limited FROM usage
            UNION ALL
            SELECT segment_of(customer), feature, arrayJoin(for_customers) AS customer, false, 0, true
            FROM watched
            WHERE NOT for_all
        )
        GROUP BY segment, name, customer
    ),
    totals AS (
        SELECT
            segment,
            name,
            countIf(used AND customer != '') AS customers,
            toUInt64(round(sum(all_calls))) AS calls,
            if(max(limited), sum(at_customer), max(in_all)) AS everybody
        FROM by_customer
        LEFT JOIN active USING (segment, customer)
        GROUP BY segment, name
    )
SELECT segment, name AS feature, customers, users, calls, percent(users, everybody) AS users_percent
FROM (
    SELECT segment, name, count_users(user_id) AS users FROM feature_users GROUP BY segment, name
) AS people
JOIN totals USING (segment, name)
ORDER BY segment, customers DESC, users DESC, calls DESC, feature
