SELECT
    $keys
    anyIf(toNullable(figure), side = 1) AS $first,
    anyIf(toNullable(figure), side = 2) AS $second,
    round(anyIf(toNullable(figure), side = 1) - anyIf(toNullable(figure), side = 2), 6) AS difference,
    round(100 * difference / nullIf(abs(anyIf(toNullable(figure), side = 2)), 0), 1) AS change_percent$folded
FROM (
SELECT 1 AS side, rowNumberInAllBlocks() AS place_in_side, $first_columns FROM $first_sql
UNION ALL
SELECT 2 AS side, rowNumberInAllBlocks() AS place_in_side, $second_columns FROM $second_sql
)
GROUP BY ALL
ORDER BY $order
