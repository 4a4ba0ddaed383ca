-- Chunks of records as events. footfall_agent/spool/layout.py describes the bytes. Each record is checked on its own,
-- so one that is damaged costs only itself.
SELECT
    toValidUTF8(fields[4]) AS name,
    toValidUTF8(fields[2]) AS customer,
    toUInt64OrZero(fields[1]) AS person,
    fromUnixTimestamp64Micro(toInt64(round(clock * 1e6)) + toInt64(round(start * 1e6)), 'UTC') AS time,
    reinterpretAsUInt64(substring(record, 18, 8)) AS id,
    service,
    'agent' AS source,
    round((end - start) * 1000, 6) AS duration_ms,
    toValidUTF8(fields[3]) AS error,
    mapFromArrays(
        arrayMap(place -> toValidUTF8(fields[place]), range(7, length(fields), 2)),
        arrayMap(
            place -> if(
                startsWith(fields[place], '\xF6'),
                -- A pseudonymised attribute reads the same as `user` does for that person.
                $pseudonym,
                toValidUTF8(fields[place])
            ),
            range(8, length(fields) + 1, 2)
        )
    ) AS attributes,
    toFloat32OrZero(fields[6]) AS weight,
    toValidUTF8(fields[5]) AS origin,
    id AS position,
    toUInt128(reinterpretAsUInt64(substring(record, 34, 8))) AS trace_id,
    id AS span_id,
    reinterpretAsUInt64(substring(record, 26, 8)) AS parent_id
FROM
(
    SELECT
        service,
        clock,
        record,
        reinterpretAsFloat64(substring(record, 2, 8)) AS start,
        reinterpretAsFloat64(substring(record, 10, 8)) AS end,
        splitByChar('\xFF', substring(record, 42)) AS fields
    FROM file({data:String}, RowBinary, 'service String, clock Float64, records String')
    ARRAY JOIN splitByString('\xFE\xFD\xFC\xFB\xFA\xF9\xF8\xF7', records) AS record
    WHERE startsWith(record, 'S')
        AND length(fields) >= 6 AND length(fields) % 2 = 0
        AND clock + start BETWEEN 0 AND 7e9 AND end - start BETWEEN 0 AND 7e9
        AND toFloat32OrZero(fields[6]) BETWEEN 1 AND 1e30
)
