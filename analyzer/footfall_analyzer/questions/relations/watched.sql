-- One row for each feature that was measured, with the customers for whom it was.
SELECT feature, groupUniqArray(customer) AS for_customers, max(each.for_all) AS for_all
FROM measurements AS each
GROUP BY feature
