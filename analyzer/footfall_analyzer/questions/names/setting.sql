SELECT arrayJoin(mapKeys(defaults)) AS choice FROM snapshots WHERE latest
