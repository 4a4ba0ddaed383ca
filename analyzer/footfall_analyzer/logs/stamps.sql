SELECT $timestamp AS timestamp
FROM (SELECT $header AS header FROM file({data:String}, ArrowStream, 'line String'))
SETTINGS
    max_threads = 1,
    short_circuit_function_evaluation = 'force_enable',
    compile_expressions = 0,
    compile_regular_expressions = $compile,
    min_count_to_compile_regular_expression = 0,
    output_format_arrow_compression_method = 'none'
