/*
title = "Who would miss {events}"
description = "The customers who would notice if these features were removed, those who rely on them most first."
topic = "Customers"
shape = "categories"
measure = "users_percent"
denominator = "each customer's active users"

[parameters]
events = { type = "events", min = 1 }
*/
SELECT segment, customer, users, active_users, percent(users, active_users) AS users_percent, calls, last_used
FROM (
    SELECT
        customer,
        count_users(user_id) AS users,
        toUInt64(round(sum(weight))) AS calls,
        toDate(max(time)) AS last_used
    FROM events
    WHERE name IN {events}
    GROUP BY customer
) AS used
JOIN (SELECT segment, customer, countIf(user_id != 0) AS active_users FROM users GROUP BY ALL) AS active USING (customer)
ORDER BY segment, users_percent DESC, calls DESC, customer
