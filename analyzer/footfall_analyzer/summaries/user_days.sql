INSERT INTO user_day_summaries
SELECT {stamp:UInt64}, {timezone:String}, customer, person, groupArray(first), groupArray(last)
FROM (
    SELECT customer, person, min(time) AS first, max(time) AS last
    FROM counted_rows
    WHERE toYYYYMM(time) = {month:UInt32}
    GROUP BY customer, person, roundDown(toUnixTimestamp64Micro(time), {starts:Array(Int64)})
)
GROUP BY customer, person
SETTINGS optimize_on_insert = 1
