SELECT arrayJoin(mapKeys(attributes)) AS choice FROM events WHERE empty({owners}) OR name IN {owners}
