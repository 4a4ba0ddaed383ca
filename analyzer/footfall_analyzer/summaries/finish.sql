INSERT INTO summaries SELECT {stamp:UInt64}, {timezone:String}, {lanes:Array(Array(String))}
