SELECT
    database,
    query,
    customer,
    max(time) AS tried,
    argMax(error, time) AS last_error,
    maxOrNullIf(time, ok) AS succeeded,
    argMaxIf(rows, time, ok) AS last_rows,
    argMax(duration_ms, time) AS last_duration_ms
FROM pulls FINAL
WHERE (database, query) IN {declared:Array(Tuple(String, String))}
GROUP BY database, query, customer
HAVING customer != '' OR last_error != ''
ORDER BY last_error = '', database, customer, query
