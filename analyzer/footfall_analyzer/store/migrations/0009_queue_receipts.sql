-- The ids given to RabbitMQ messages that came without one. A receipt is open until its message is acknowledged.
CREATE TABLE IF NOT EXISTS queue_receipts
(
    digest UInt64 COMMENT 'The keyed hash of the queue''s name and the message' CODEC(NONE),
    id UInt64 CODEC(NONE),
    settled UInt8,
    written DateTime('UTC') DEFAULT now()
)
ENGINE = ReplacingMergeTree(settled)
ORDER BY (digest, id)
TTL written + INTERVAL 30 DAY
SETTINGS $durable;
