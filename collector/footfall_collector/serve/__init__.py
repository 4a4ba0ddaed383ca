"""`footfall serve`: the HTTP collector, and the door to the dashboard. `server.serve` runs it."""
