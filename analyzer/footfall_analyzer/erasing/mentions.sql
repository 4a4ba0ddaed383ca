-- Other people's events can name the person in a pseudonymised attribute, such as a caller.
ALTER TABLE event_rows
UPDATE attributes = mapFilter((name, value) -> value != $pseudonym, attributes)
WHERE $customers AND has(mapValues(attributes), $pseudonym)
