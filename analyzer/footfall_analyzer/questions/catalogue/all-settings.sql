/*
title = "Every setting"
description = "Which settings are on, off or untouched, at the latest pull."
topic = "Settings"
measure = "percent"
denominator = "the users of the customers who were pulled, or those customers if the setting is customer-wide"

[parameters]
prefix = { type = "text", default = "", description = "only the settings whose names start like this" }
*/
SELECT
    segment,
    name AS setting,
    value,
    sumOrNullIf(holders, per_user) AS users,
    uniqExactIf(customer, holders > 0) AS customers,
    percent(sum(holders), sum(sum(everybody)) OVER (PARTITION BY segment, setting)) AS percent
FROM setting_counts
WHERE startsWith(name, {prefix})
GROUP BY segment, setting, value
QUALIFY customers > 0
ORDER BY segment, setting, value = '(default)', sum(holders) DESC, value
