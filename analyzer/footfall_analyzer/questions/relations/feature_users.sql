-- Who used what. A row can be there more than once.
SELECT segment_of(customer) AS segment, name, customer, user_id_of(customer, person) AS user_id
FROM counted_rows
WHERE outside_months(time) AND in_scope(customer)
