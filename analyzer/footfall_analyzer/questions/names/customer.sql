SELECT customer AS choice FROM usage UNION ALL SELECT customer FROM customers
