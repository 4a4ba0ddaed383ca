/*
title = "The setting {name}"
description = "Who has which value, at the latest pull: on or off, languages, permissions, buttons, layouts."
topic = "Settings"
shape = "categories"
measure = "percent"
by = "customer"
denominator = "the users of the customers who were pulled, or those customers if the setting is customer-wide"

[parameters]
name = { type = "setting" }
*/
SELECT
    segment,
    value,
    sumOrNullIf(holders, per_user) AS users,
    uniqExactIf(customer, holders > 0) AS customers,
    percent(sum(holders), sum(sum(everybody)) OVER (PARTITION BY segment)) AS percent
FROM setting_counts
WHERE name = {name}
GROUP BY segment, value
QUALIFY customers > 0
ORDER BY segment, value = '(default)', sum(holders) DESC, value
