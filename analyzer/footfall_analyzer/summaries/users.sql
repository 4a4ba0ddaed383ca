INSERT INTO user_summaries
WITH YYYYMMDDToDate({month:UInt32} * 100 + 1) - 1 AS eve
SELECT
    {stamp:UInt64}, {timezone:String}, customer, person,
    arrayMap(names -> cityHash64(names), {lanes:Array(Array(String))})[lane + 1], features, eve, days, first, last
FROM (
    WITH toUInt32(transform(name, {names:Array(String)}, arrayEnumerate({names:Array(String)}), 0) - 1) AS number
    SELECT
        customer,
        person,
        toUInt32(intDiv(number, 64)) AS lane,
        groupBitOr(bitShiftLeft(toUInt64(1), number % 64)) AS features,
        groupBitOr(bitShiftLeft(toUInt64(1), toDate(time, {timezone:String}) - eve)) AS days,
        min(time) AS first,
        max(time) AS last
    FROM counted_rows
    WHERE toYYYYMM(time) = {month:UInt32}
    GROUP BY customer, person, lane
)
