-- A row for each event, and one with the rule 0 for each line that starts no record.
SELECT n, rule, $outputs
FROM (
    SELECT n, rule, header, $found AS found
    FROM (
        SELECT n, line, header, $message AS message, $whole AS whole, arrayJoin(if(is_record, $candidates, [0])) AS rule
        FROM (
            SELECT *, $header AS header
            FROM (SELECT *, $is_record AS is_record, $may_be_event AS may_be_event FROM ($lines))
            WHERE is_record <= may_be_event
        )
    )
)
WHERE rule = 0 OR notEmpty(found)
SETTINGS
    max_threads = 1,
    input_format_parallel_parsing = 0,
    query_plan_enable_optimizations = 0,
    short_circuit_function_evaluation = 'force_enable',
    compile_expressions = 0,
    compile_regular_expressions = $compile,
    min_count_to_compile_regular_expression = 0,
    output_format_arrow_use_native_writer = 1,
    output_format_arrow_compression_method = 'none'
