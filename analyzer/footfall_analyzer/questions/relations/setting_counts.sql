-- `holders` have the value: users, or 1 for a customer-wide setting. Since a user can hold several values, `everybody`
-- is counted apart: its sum over a setting's rows is the denominator.
SELECT segment, name, customer, value, user_id != 0 AS per_user, uniqExact(user_id) AS holders, 0 AS everybody
FROM settings
GROUP BY segment, name, customer, value, per_user
UNION ALL
SELECT segment, name, customer, '(default)', user_id != 0 AS per_user, 0, uniqExact(user_id)
FROM settings
GROUP BY segment, name, customer, per_user
UNION ALL
SELECT segment, name, customer, '(default)', per_user, untouched, untouched
FROM (SELECT segment, customer, per_user, defaults FROM snapshots WHERE latest)
ARRAY JOIN mapKeys(defaults) AS name, mapValues(defaults) AS untouched
