SELECT arrayJoin(module_patterns).1 AS choice WHERE choice != ''
