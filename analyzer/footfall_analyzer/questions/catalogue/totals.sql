/*
title = "Use in all"
description = "The active users and customers, the features that they used, and their calls."
topic = "Activity"
shape = "value"
*/
SELECT segment, users, customers, features, all_calls AS calls
FROM (
    SELECT segment, countIf(user_id != 0) AS users, count_customers(customer) AS customers
    FROM users
    GROUP BY segment
) AS people
JOIN (
    SELECT segment, uniqExact(name) AS features, toUInt64(round(sum(calls))) AS all_calls FROM usage GROUP BY segment
) AS things USING (segment)
ORDER BY segment
