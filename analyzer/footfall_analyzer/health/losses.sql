SELECT source, service, kind, reason, sum(count), max(time) AS latest, argMax(origin, time)
FROM losses FINAL
WHERE count > 0
GROUP BY source, service, kind, reason
ORDER BY latest DESC
