SELECT name AS choice FROM intervals
