SELECT customer, users, first, last
FROM (
    SELECT customer, min(time) AS first, max(time) AS last
    FROM snapshots
    WHERE (latest OR ({history} AND in_period(time)))
        AND (empty({settings}) OR hasAny(mapKeys(defaults), {settings}))
    GROUP BY customer
) AS pulled
LEFT JOIN (
    SELECT customer, max(with_or_without) AS users
    FROM (
        SELECT customer, sum(everybody) AS with_or_without
        FROM setting_counts
        WHERE per_user AND (empty({settings}) OR name IN {settings})
        GROUP BY customer, name
    )
    GROUP BY customer
) AS people USING (customer)
