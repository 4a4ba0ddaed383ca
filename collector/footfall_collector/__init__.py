"""Network in and out: HTTP intake, queues and shipping."""
