-- The modules that each customer has bought, by footfall.toml or by the latest pull.
SELECT DISTINCT * FROM (
    SELECT segment, customer, arrayJoin(bought) AS module FROM customers
    UNION ALL
    SELECT segment, customer, value FROM settings WHERE name = bought_setting
)
