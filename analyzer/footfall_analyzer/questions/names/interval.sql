SELECT name AS choice FROM interval_events
