-- What footfall.toml last said about customers, modules and features, as JSON. It names no user.
CREATE VIEW IF NOT EXISTS definitions AS
SELECT '{}' AS document;

CREATE VIEW IF NOT EXISTS customers AS
SELECT entry.1 AS customer, entry.2.1 AS aliases, entry.2.2 AS groups, entry.2.3 AS bought
FROM (
    SELECT arrayJoin(JSONExtractKeysAndValues(
        document, 'customers', 'Tuple(aliases Array(String), groups Array(String), bought Array(String))'
    )) AS entry
    FROM definitions
);
