-- How far each log has been read. A stream is a file's content, under whatever names it has had.
CREATE TABLE IF NOT EXISTS log_streams
(
    id UInt64 COMMENT 'The `stream` of its events',
    customer LowCardinality(String),
    version UInt8 COMMENT 'Of the format of `state`',
    state String CODEC(ZSTD(1)) COMMENT 'JSON. It holds keyed hashes of text, and no text'
)
ENGINE = ReplacingMergeTree
ORDER BY id
SETTINGS $durable;
