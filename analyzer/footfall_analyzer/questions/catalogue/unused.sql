/*
title = "What nobody uses"
description = "Features that were measured during the period and never used."
topic = "Features"
keys = ["feature"]
denominator = "the features that were measured"
*/
WITH
    -- What is armed for all is not measured for a customer who sent nothing.
    is_split OR NOT in_scope('') AS is_narrowed,
    (SELECT groupUniqArray(segment) FROM users WHERE is_narrowed) AS reporting,
    armed AS (
        SELECT
            arrayJoin(if(is_narrowed AND for_all, reporting, [segment_of(customer)])) AS segment,
            feature,
            since,
            until
        FROM measurements
    )
SELECT
    segment,
    feature,
    toDate(in_zone(greatest(min(since), period_since))) AS measured_from,
    toDate(in_zone(least(max(until), period_until - toIntervalSecond(1)))) AS measured_to
FROM armed
WHERE (segment, feature) NOT IN (SELECT segment, name FROM usage)
GROUP BY segment, feature
ORDER BY segment, feature
