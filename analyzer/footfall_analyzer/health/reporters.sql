SELECT source, service, uniqExactIf(customer, customer != ''), count(), min(time), max(time)
FROM events
GROUP BY source, service
ORDER BY source, service
