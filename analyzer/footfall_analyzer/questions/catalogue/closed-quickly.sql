/*
title = "{interval} closed within {within}"
description = "What people open and leave at once, which is often a wrong turn or a quick look."
topic = "Intervals"
shape = "categories"
measure = "percent"
denominator = "the closed intervals that began in the period"

[parameters]
interval = { type = "interval" }
attribute = { type = "attribute", default = "", description = "what tells one kind from another" }
within = { type = "duration", default = "5s" }

[uses]
stays = "time-spent-by"
*/
SELECT
    segment,
    value,
    count AS closed,
    brief,
    percent(brief, count) AS percent,
    folded
FROM stays
ORDER BY segment, value IN ('(other)', '(none)'), percent DESC, value
