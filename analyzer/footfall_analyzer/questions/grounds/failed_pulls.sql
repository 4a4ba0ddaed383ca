SELECT DISTINCT canonical(customer)
FROM pulls FINAL
WHERE time < period_until AND customer != '' AND is_counted(customer, 0) AND in_scope(canonical(customer))
    AND query IN (SELECT query FROM snapshots WHERE empty({settings}) OR hasAny(mapKeys(defaults), {settings}))
GROUP BY database, query, customer
HAVING NOT argMax(ok, time)
