-- Other people's events can name the person in a pseudonymised attribute, such as a caller.
ALTER TABLE event_rows
UPDATE attributes = mapFilter(
    (name, value) -> value != lower(leftPad(hex(cityHash64({person:UInt64}, cityHash64(customer))), 16, '0')),
    attributes
)
WHERE $customers
    AND has(mapValues(attributes), lower(leftPad(hex(cityHash64({person:UInt64}, cityHash64(customer))), 16, '0')))
