/*
title = "The most common set-ups"
description = "Whole combinations of settings, at the latest pull. A setting that is not listed is on its default."
topic = "Settings"
shape = "categories"
measure = "percent"
denominator = "the users of the customers who were pulled, less staff who hold one of these settings, or those customers"

[parameters]
settings = { type = "list", default = "", description = "the settings to combine, if not all" }
of = { type = "choice", choices = ["users", "customers"], default = "users", description = "whose settings" }
top = { type = "integer", default = 20, min = 1, max = 10000 }
*/
WITH
    (name -> empty({settings}) OR name IN {settings}) AS is_chosen,
    {of} = 'users' AS of_users,
    taken AS (
        SELECT * FROM snapshots
        WHERE latest AND per_user = of_users AND arrayExists(name -> is_chosen(name), mapKeys(defaults))
    ),
    touched AS (
        SELECT segment, customer, arraySort(groupUniqArray((name, value))) AS pairs
        FROM settings
        WHERE is_chosen(name) AND (user_id != 0) = of_users
        GROUP BY segment, customer, user_id
    ),
    -- Staff are in a total, so here they must be among those who have a row.
    with_a_row AS (
        SELECT canonical(raw.customer) AS customer, uniqExact(person) AS holders
        FROM setting_rows AS raw FINAL
        WHERE is_chosen(name) AND content IN (SELECT content FROM taken)
        GROUP BY customer
    ),
    totals AS (
        SELECT segment, customer, max(everybody) AS everybody
        FROM (
            SELECT segment, customer, if(of_users, sum(ifNull(total, 0)), 1) AS everybody
            FROM taken
            GROUP BY segment, customer, query
        )
        GROUP BY segment, customer
    ),
    tally AS (
        SELECT segment, customer, pairs, toInt64(1) AS sharing FROM touched
        UNION ALL
        SELECT segment, customer, [], toInt64(everybody - holders) AS sharing
        FROM totals
        LEFT JOIN with_a_row USING (customer)
        WHERE sharing > 0
    )
SELECT
    segment,
    if(empty(pairs), '(default)', arrayStringConcat(arrayMap(pair -> pair.1 || '=' || pair.2, pairs), ', ')) AS setup,
    sumOrNullIf(sharing, of_users) AS users,
    uniqExact(customer) AS customers,
    percent(sum(sharing), sum(sum(sharing)) OVER (PARTITION BY segment)) AS percent
FROM tally
GROUP BY segment, pairs
ORDER BY segment, sum(sharing) DESC, setup
LIMIT {top} BY segment
