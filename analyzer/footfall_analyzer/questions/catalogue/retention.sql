/*
title = "Who comes back, by {period} of first use"
description = "For each cohort, the share of its users who were active so many periods after their first."
topic = "Journeys"
chart = "heatmap"
keys = ["cohort", "after"]
measure = "users_percent"
denominator = "each cohort: the users whose first use in the period fell in it"

[parameters]
event = { type = "event", default = "", description = "Only use of this feature counts." }
period = { type = "period", choices = ["day", "week", "month", "quarter", "year"], default = "week" }
*/
WITH
    (day -> toDate(dateTrunc({period}, day))) AS start_of,
    (SELECT start_of(toDate(max(last))) FROM users) AS final_period,
    by_user AS (
        SELECT segment, groupUniqArray(start_of(day)) AS periods, arrayMin(periods) AS cohort
        FROM (
            SELECT segment, user_id, day FROM user_days WHERE {event} = ''
            UNION ALL
            SELECT segment, user_id, toDate(time) FROM events WHERE {event} != '' AND name = {event}
        )
        WHERE user_id != 0
        GROUP BY segment, user_id
    ),
    cohorts AS (
        SELECT segment, cohort, count() AS size, sumMap(periods, arrayMap(_ -> 1, periods)) AS returns
        FROM by_user
        GROUP BY segment, cohort
    )
SELECT
    segment,
    cohort,
    after,
    returns.2[indexOf(arrayMap(period -> dateDiff({period}, cohort, period), returns.1), after)] AS users,
    size AS cohort_users,
    percent(users, size) AS users_percent
FROM cohorts
ARRAY JOIN range(assumeNotNull(dateDiff({period}, cohort, final_period)) + 1) AS after
ORDER BY segment, cohort, after
