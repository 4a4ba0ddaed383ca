-- The times at which events that carry their sender's id were stored. `time` is part of an event's key, and a second
-- delivery may bring another, so it is looked up here. Look-ups are by single ids, hence the small granules.
CREATE TABLE IF NOT EXISTS event_times
(
    id UInt64 CODEC(NONE),
    time DateTime64(6, 'UTC') CODEC(NONE)
)
ENGINE = ReplacingMergeTree
ORDER BY (id, time)
SETTINGS $durable, index_granularity = 512, min_compress_block_size = 4096;
