-- Who was active on which day. A row can be there more than once.
SELECT segment_of(customer) AS segment, customer, user_id_of(customer, person) AS user_id, toDate(in_zone(time)) AS day
FROM counted_rows
WHERE to_read(time) AND in_scope(customer)
