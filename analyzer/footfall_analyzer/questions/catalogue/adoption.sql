/*
title = "Who uses each feature"
description = "Customers, users and calls for every feature that was used."
topic = "Features"
shape = "categories"
measure = "users"
*/
SELECT
    segment,
    name AS feature,
    uniqExactIf(customer, customer != '') AS customers,
    countIf(user_id != 0) AS users,
    toUInt64(round(sum(usage.calls))) AS calls
FROM usage
GROUP BY segment, name
ORDER BY segment, customers DESC, users DESC, calls DESC, feature
