ALTER TABLE measurements DELETE WHERE source = 'log' AND origin IN {origins:Array(String)}
