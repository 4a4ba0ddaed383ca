-- How things stood at the period's end: a row for each user and value. A customer-wide setting has the user_id 0.
WITH standing AS (SELECT content, time FROM snapshots WHERE latest)
SELECT segment_of(customer) AS segment, name, customer, user_id, value, time
FROM (SELECT * FROM snapshot_values WHERE content IN (SELECT content FROM standing)) AS held
ANY LEFT JOIN standing USING (content)
