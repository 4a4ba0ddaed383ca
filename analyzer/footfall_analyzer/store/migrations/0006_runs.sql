-- A saved answer. It is written after its rows.
-- Collectors that make the same scheduled run write the same id, and a success outranks a failure.
CREATE TABLE IF NOT EXISTS runs
(
    id String,
    time DateTime64(6, 'UTC'),
    schedule LowCardinality(String),
    question LowCardinality(String),
    customer LowCardinality(String) COMMENT 'The one customer that the run was limited to, if so',
    ok UInt8,
    error String,
    duration_ms Float64,
    request String COMMENT 'JSON',
    answer String COMMENT 'JSON, without the rows' CODEC(ZSTD(1)),
    rows UInt64,
    content UInt64 COMMENT 'Leads to the rows in run_rows'
)
ENGINE = ReplacingMergeTree(ok)
ORDER BY id
SETTINGS $durable;

CREATE TABLE IF NOT EXISTS run_rows
(
    content UInt64 COMMENT 'A hash of all the rows',
    number UInt32,
    customer LowCardinality(String),
    cells String COMMENT 'JSON' CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree
ORDER BY (content, number)
SETTINGS $durable;
