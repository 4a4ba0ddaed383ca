SELECT name AS choice FROM usage UNION ALL SELECT feature FROM measurements
