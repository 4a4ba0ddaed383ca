/*
title = "The setting {name} by {period}"
description = "How a setting changed. A customer's last snapshot stands until the next, so a failed pull is no dip."
topic = "Settings"
shape = "series"
measure = "percent"
denominator = "the users of the customers who had been pulled by then, or those customers if it is customer-wide"

[parameters]
name = { type = "setting" }
period = { type = "period", choices = ["day", "week", "month", "quarter", "year"], default = "week" }
*/
WITH
    taken AS (
        SELECT
            segment,
            customer,
            time,
            content,
            per_user,
            defaults[{name}] AS untouched,
            toDate(dateTrunc({period}, time)) AS first
        FROM snapshots
        WHERE mapContains(defaults, {name})
    ),
    last_in_period AS (
        SELECT
            *,
            minOrNull(first) OVER (
                PARTITION BY customer ORDER BY first RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING
            ) AS next
        FROM (SELECT * FROM taken QUALIFY time = max(time) OVER (PARTITION BY customer, first))
    ),
    (SELECT groupUniqArray(first) FROM taken WHERE in_period(time)) AS periods,
    held AS (
        SELECT content, sumMap([value], [toUInt64(1)]) AS by_value, uniqExact(user_id) AS with_a_row
        FROM snapshot_values
        WHERE name = {name} AND content IN (SELECT content FROM last_in_period)
        GROUP BY content
    ),
    standing AS (
        SELECT
            segment,
            customer,
            per_user,
            arrayJoin(arrayFilter(each -> each >= first AND (next IS NULL OR each < next), periods)) AS period,
            arrayJoin(arrayPushBack(arrayZip(by_value.1, by_value.2), ('(default)', untouched))) AS tally,
            with_a_row + untouched AS everybody
        FROM last_in_period
        LEFT JOIN held USING (content)
    )
SELECT
    segment,
    period,
    tally.1 AS value,
    sumOrNullIf(tally.2, per_user) AS users,
    uniqExactIf(customer, tally.2 > 0) AS customers,
    percent(sum(tally.2), sum(sumIf(everybody, value = '(default)')) OVER (PARTITION BY segment, period)) AS percent
FROM standing
GROUP BY segment, period, value
QUALIFY customers > 0
ORDER BY segment, period, value = '(default)', value
