-- What footfall.toml last said about customers, modules and features, as JSON. It names no user.
CREATE VIEW IF NOT EXISTS definitions AS
SELECT '{}' AS document;

CREATE VIEW IF NOT EXISTS customers AS
SELECT
    entry.1 AS customer,
    JSONExtract(entry.2, 'aliases', 'Array(String)') AS aliases,
    JSONExtract(entry.2, 'groups', 'Array(String)') AS groups,
    JSONExtract(entry.2, 'bought', 'Array(String)') AS bought
FROM (SELECT arrayJoin(JSONExtractKeysAndValuesRaw(document, 'customers')) AS entry FROM definitions);
