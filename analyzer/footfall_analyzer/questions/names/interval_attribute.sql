SELECT arrayJoin(mapKeys(attributes)) AS choice FROM intervals WHERE name IN {owners}
