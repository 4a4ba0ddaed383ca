SELECT customer AS choice FROM users UNION ALL SELECT customer FROM customers UNION ALL SELECT customer FROM snapshots
