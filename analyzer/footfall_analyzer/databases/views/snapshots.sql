-- A customer who has several databases, under several names, has a snapshot of each at one time. They count only
-- together, or the users of one that failed would vanish.
WITH
    failed AS (SELECT query, $customer, occasion FROM pulls AS raw FINAL WHERE NOT ok),
    complete AS (SELECT * FROM pulls AS raw FINAL WHERE customer != '' AND (query, $customer, occasion) NOT IN failed),
    known AS (SELECT query, groupUniqArrayArray(mapKeys(holders)) AS names FROM complete GROUP BY query)
SELECT
    raw.query AS query,
    $customer AS customer,
    time,
    time = max(time) OVER (PARTITION BY query, customer) AS latest,
    content,
    per_user,
    total,
    -- For each setting that the query has given anywhere, how many users have no row: or 1, if the customer has none.
    mapApply(
        (name, users) -> (name, toUInt64(greatest(toInt64(if(per_user, ifNull(total, 0), 1) - users), 0))),
        mapUpdate(mapFromArrays(names, arrayMap(_ -> toUInt64(0), names)), holders)
    ) AS defaults
FROM complete AS raw
ANY LEFT JOIN known ON raw.query = known.query
WHERE $customer_counts
