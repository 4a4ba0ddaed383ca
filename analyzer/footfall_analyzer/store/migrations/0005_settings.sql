-- One query on one customer's database. A row that is `ok` is a snapshot, and is written after all its settings.
-- Collectors that pull on the same occasion write the same key, and a success outranks a failure.
CREATE TABLE IF NOT EXISTS pulls
(
    database LowCardinality(String),
    query LowCardinality(String) COMMENT 'Empty, like the customer, for the search of a server',
    customer LowCardinality(String),
    occasion UInt64,
    time DateTime64(6, 'UTC') COMMENT 'The same for all that one command pulled',
    ok UInt8,
    error String,
    duration_ms Float64,
    rows UInt64,
    content UInt64 COMMENT 'Leads to the rows in setting_rows',
    per_user Bool,
    total Nullable(UInt64) COMMENT 'How many users there are, with a row or without',
    holders Map(String, UInt64) COMMENT 'For each setting, how many users have a row'
)
ENGINE = ReplacingMergeTree(ok)
ORDER BY (database, query, customer, occasion)
SETTINGS $durable;

-- Snapshots with the same rows share them, so a history grows only when something changes.
CREATE TABLE IF NOT EXISTS setting_rows
(
    name LowCardinality(String),
    customer LowCardinality(String),
    content UInt64 COMMENT 'A keyed hash of the query, the customer and all the rows',
    person UInt64 COMMENT 'The keyed hash of the user''s name, or 0 for a customer-wide setting',
    value String
)
ENGINE = ReplacingMergeTree
ORDER BY (name, customer, content, person, value)
SETTINGS $durable;
