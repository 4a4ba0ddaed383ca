SELECT source, service, feature, uniqExact(origin), min(since), max(until)
FROM measurements FINAL
GROUP BY source, service, feature
ORDER BY source, service, feature
