-- Gives the events of renamed files their new origin.
INSERT INTO event_rows
SELECT * REPLACE (
    concat(transform(stored.stream, {streams:Array(UInt64)}, {paths:Array(String)}, ''), ':', toString(stored.position)) AS origin
)
FROM event_rows AS stored FINAL
WHERE NOT retracted AND stream IN {streams:Array(UInt64)} AND time BETWEEN {since:DateTime64(6)} AND {until:DateTime64(6)}
