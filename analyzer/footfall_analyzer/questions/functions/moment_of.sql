-- One number by which events sort by time, and then by their place in a log.
(t, place_in_log) -> bitShiftLeft(toInt128(toUnixTimestamp64Micro(t)), 64) + place_in_log
