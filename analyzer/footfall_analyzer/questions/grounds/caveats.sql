SELECT toString(kind) AS what, toString(reason) AS name, sum(count) AS amount, NULL AS since
FROM losses
GROUP BY kind, reason
UNION ALL
SELECT 'measured', feature, 0, in_zone(min(since)) FROM measurements WHERE feature IN {events} GROUP BY feature
UNION ALL
SELECT 'seen', name, countIf(weight != 1), NULL FROM events WHERE notEmpty({events}) AND name IN {events} GROUP BY name
UNION ALL
SELECT 'sampled', '', count(), NULL FROM events WHERE empty({events}) AND weight != 1
