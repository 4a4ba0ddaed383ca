-- One row for each feature that was measured, with the customers for whom it was.
SELECT feature, groupUniqArray(customer) AS for_customers, has(for_customers, '') AS for_all
FROM measurements
GROUP BY feature
