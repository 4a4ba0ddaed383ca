-- The events that a reading is about to write again, or else to leave out.
stream IN {streams:Array(UInt64)}
AND position >= transform(stream, {streams:Array(UInt64)}, {lines:Array(UInt64)}, toUInt64(0))
AND time BETWEEN {since:DateTime64(6)} AND {until:DateTime64(6)}
AND (empty({events:Array(String)}) OR has({events:Array(String)}, name))
AND (empty({customers:Array(String)}) OR has({customers:Array(String)}, customer))
