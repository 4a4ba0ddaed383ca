INSERT INTO feature_summaries
SELECT {stamp:UInt64}, {timezone:String}, name, customer, sum(weight), min(time), max(time)
FROM counted_rows
WHERE toYYYYMM(time) = {month:UInt32}
GROUP BY name, customer
SETTINGS optimize_on_insert = 1 -- FINAL then has nothing to compare.
