SELECT customer, countIf(user_id != 0), min(first), max(last) FROM users GROUP BY customer
