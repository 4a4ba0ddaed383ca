SELECT table, groupArray(name)
FROM system.columns
WHERE database = currentDatabase()
    AND table != 'migrations'
    AND table IN (SELECT name FROM system.tables WHERE database = currentDatabase() AND sorting_key != '')
GROUP BY table
ORDER BY table
