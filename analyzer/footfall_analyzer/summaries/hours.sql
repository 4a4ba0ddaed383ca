SELECT DISTINCT toStartOfHour(time)
FROM event_rows
WHERE _part NOT IN {bases:Array(String)} AND time >= {since:DateTime64(6, 'UTC')} AND time < {until:DateTime64(6, 'UTC')}
SETTINGS enable_extended_results_for_datetime_functions = 1
