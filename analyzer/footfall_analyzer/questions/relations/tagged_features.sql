-- The features of which some event has an attribute. They are found without reading the attributes.
SELECT DISTINCT feature_of(name) FROM event_rows WHERE attributes.size0 > 0 AND in_period(time)
