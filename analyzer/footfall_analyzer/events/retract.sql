INSERT INTO event_rows (name, customer, person, time, id, retracted)
SELECT name, customer, person, time, id, true
FROM event_rows FINAL
WHERE NOT retracted AND ($condition)
