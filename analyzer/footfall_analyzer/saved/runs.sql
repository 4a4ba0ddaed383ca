SELECT id, time, schedule, if(ok, 'ok', 'failed') AS status, error, duration_ms, request, rows
FROM runs FINAL
WHERE ({id:String} = '' OR id = {id:String})
    AND ({question:String} = '' OR question = {question:String})
    AND ({schedule:String} = '' OR schedule = {schedule:String})
ORDER BY time DESC, id
LIMIT {limit:UInt64}
