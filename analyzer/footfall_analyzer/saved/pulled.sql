SELECT customer, uniqExactIf(query, ok) = length({queries:Array(String)}) AS is_complete
FROM pulls FINAL
WHERE database = {database:String} AND query IN {queries:Array(String)} AND customer != ''
    AND time >= {due:DateTime64(6, 'UTC')}
GROUP BY customer
