CREATE TABLE IF NOT EXISTS migrations
(
    number UInt32,
    applied DateTime('UTC') DEFAULT now()
)
ENGINE = ReplacingMergeTree
ORDER BY number
SETTINGS $durable;

-- Of the rows with one key, the last written stands. So a delivery can be repeated, and a row can be corrected, or
-- retracted, by writing it again. The key follows what questions group by, and a user's rows share a shard.
CREATE TABLE IF NOT EXISTS event_rows
(
    name LowCardinality(String),
    customer LowCardinality(String),
    person UInt64 COMMENT 'The keyed hash of the user''s name, or 0',
    time DateTime64(6, 'UTC') CODEC(T64),
    id UInt64 COMMENT 'The same in every delivery of one event',
    service LowCardinality(String),
    source LowCardinality(String),
    duration_ms Nullable(Float64),
    error LowCardinality(String),
    attributes Map(String, String),
    weight Float32 DEFAULT 1 COMMENT 'How many calls a sampled row stands for',
    origin String CODEC(ZSTD(1)),
    stream UInt64 COMMENT 'The file or batch that the row came from, by which its rows are found again',
    position UInt64 COMMENT 'The place in the stream, which orders events of one instant',
    trace_id UInt128,
    span_id UInt64,
    parent_id UInt64,
    retracted Bool
)
ENGINE = ReplacingMergeTree
PARTITION BY toYYYYMM(time)
ORDER BY (name, customer, person, time, id)
SETTINGS $durable;

-- Replaced when footfall.toml declares aliases, staff or features.
CREATE VIEW IF NOT EXISTS counted_rows AS
SELECT * FROM event_rows FINAL WHERE NOT retracted;

CREATE VIEW IF NOT EXISTS events AS
SELECT
    time,
    name,
    service,
    customer,
    source,
    if(user_id = 0, '', lower(leftPad(hex(user_id), 16, '0'))) AS user,
    duration_ms,
    error,
    attributes,
    origin,
    weight,
    if(stored.trace_id = 0, '', lower(leftPad(hex(reverse(reinterpretAsFixedString(stored.trace_id))), 32, '0'))) AS trace_id,
    if(stored.span_id = 0, '', lower(leftPad(hex(stored.span_id), 16, '0'))) AS span_id,
    if(stored.parent_id = 0, '', lower(leftPad(hex(stored.parent_id), 16, '0'))) AS parent_id,
    if(person = 0, 0, cityHash64(person, cityHash64(customer))) AS user_id,
    position
FROM counted_rows AS stored;

-- That a feature was watched, so that "never used" differs from "never measured".
-- From the agent, an empty customer means all. Writing a row again with a later `until` extends it.
CREATE TABLE IF NOT EXISTS measurements
(
    source LowCardinality(String),
    service LowCardinality(String),
    customer LowCardinality(String),
    feature String,
    origin String,
    since DateTime64(6, 'UTC'),
    until DateTime64(6, 'UTC')
)
ENGINE = ReplacingMergeTree(until)
ORDER BY (source, service, customer, feature, origin, since)
SETTINGS $durable;

-- What did not become an event, or became one without all its attributes. Writing a row again replaces its count.
CREATE TABLE IF NOT EXISTS losses
(
    source LowCardinality(String),
    service LowCardinality(String),
    customer LowCardinality(String),
    kind LowCardinality(String) COMMENT 'dropped: never written; rejected: unreadable; incomplete: an attribute is missing',
    reason LowCardinality(String),
    origin String,
    id UInt64 COMMENT 'The same in every report of one loss',
    time DateTime64(6, 'UTC'),
    count UInt64
)
ENGINE = ReplacingMergeTree
ORDER BY (source, service, customer, kind, reason, id)
SETTINGS $durable;
