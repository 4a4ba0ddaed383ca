SELECT segment_of(customer) AS segment, * FROM customers WHERE is_counted(customer, 0) AND in_scope(customer)
