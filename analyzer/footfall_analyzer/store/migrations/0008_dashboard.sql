-- The questions on the overview. A pin follows the overview's own period and customers, so it names neither.
CREATE TABLE IF NOT EXISTS pins
(
    question String,
    view String COMMENT 'Its parameters, split, measure and chart, as in the address of its page',
    pinned Bool,
    time DateTime64(6, 'UTC')
)
ENGINE = ReplacingMergeTree(time)
ORDER BY (question, view)
SETTINGS $durable;
