INSERT INTO feature_day_summaries
SELECT {stamp:UInt64}, {timezone:String}, name, customer, groupArray(calls), groupArray(first), groupArray(last)
FROM (
    SELECT name, customer, sum(weight) AS calls, min(time) AS first, max(time) AS last
    FROM counted_rows
    WHERE toYYYYMM(time) = {month:UInt32}
    GROUP BY name, customer, roundDown(toUnixTimestamp64Micro(time), {starts:Array(Int64)})
)
GROUP BY name, customer
SETTINGS optimize_on_insert = 1
