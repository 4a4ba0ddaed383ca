-- Summaries of months of events, whole or by day. They can be dropped at any time, and are made again. A stamp stands
-- for the parts and for all else that the summary followed from, so a summary is either right or not used.
CREATE TABLE IF NOT EXISTS summaries
(
    stamp UInt64 COMMENT 'Written last, and dropped first',
    timezone LowCardinality(String),
    lanes Array(Array(String)) COMMENT 'The features, in lanes of up to 64'
)
ENGINE = ReplacingMergeTree
PARTITION BY stamp
ORDER BY (stamp, timezone, lanes)
SETTINGS $durable;

CREATE TABLE IF NOT EXISTS feature_summaries
(
    stamp UInt64,
    timezone LowCardinality(String),
    name LowCardinality(String),
    customer LowCardinality(String),
    calls Float64,
    first DateTime64(6, 'UTC'),
    last DateTime64(6, 'UTC')
)
ENGINE = ReplacingMergeTree
PARTITION BY stamp
ORDER BY (stamp, timezone, name, customer)
SETTINGS $durable;

CREATE TABLE IF NOT EXISTS user_summaries
(
    stamp UInt64,
    timezone LowCardinality(String),
    customer LowCardinality(String),
    person UInt64,
    lane UInt64 COMMENT 'The hash of a lane',
    features UInt64 COMMENT 'A bit for each feature of the lane that the user used',
    eve Date COMMENT 'The day before the month',
    days UInt64 COMMENT 'A bit for each local day on which they did, from the eve',
    first DateTime64(6, 'UTC'),
    last DateTime64(6, 'UTC')
)
ENGINE = ReplacingMergeTree
PARTITION BY stamp
ORDER BY (stamp, timezone, customer, person, lane)
SETTINGS $durable;

-- In these two, the arrays have an element for each local day with events, in no order.
CREATE TABLE IF NOT EXISTS feature_day_summaries
(
    stamp UInt64,
    timezone LowCardinality(String),
    name LowCardinality(String),
    customer LowCardinality(String),
    daily_calls Array(Float64),
    firsts Array(DateTime64(6, 'UTC')),
    lasts Array(DateTime64(6, 'UTC'))
)
ENGINE = ReplacingMergeTree
PARTITION BY stamp
ORDER BY (stamp, timezone, name, customer)
SETTINGS $durable;

CREATE TABLE IF NOT EXISTS user_day_summaries
(
    stamp UInt64,
    timezone LowCardinality(String),
    customer LowCardinality(String),
    person UInt64,
    firsts Array(DateTime64(6, 'UTC')),
    lasts Array(DateTime64(6, 'UTC'))
)
ENGINE = ReplacingMergeTree
PARTITION BY stamp
ORDER BY (stamp, timezone, customer, person)
SETTINGS $durable;
