SELECT
    customer,
    uniqExactIf(user_id, user_id != 0) AS users,
    min(first),
    max(last),
    sumIf(stored, calls != stored AND (empty({names}) OR name IN {names})) AS sampled,
    groupUniqArrayIf(name, name IN {names}) AS seen
FROM usage
GROUP BY customer
