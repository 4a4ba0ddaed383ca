SELECT toString(kind) AS what, toString(reason) AS name, sum(count) AS amount, NULL AS since
FROM losses
GROUP BY kind, reason
UNION ALL
SELECT 'measured', feature, 0, in_zone(min(since)) FROM measurements WHERE feature IN {events} GROUP BY feature
