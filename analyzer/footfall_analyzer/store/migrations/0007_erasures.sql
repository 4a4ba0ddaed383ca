-- What was erased, so that it is not stored again: the person's events at the customer, before the time.
-- A person of 0 means everybody, and an empty customer means all.
CREATE TABLE IF NOT EXISTS erasures
(
    customer String,
    person UInt64,
    before DateTime64(6, 'UTC')
)
ENGINE = ReplacingMergeTree
ORDER BY (customer, person)
SETTINGS $durable;
