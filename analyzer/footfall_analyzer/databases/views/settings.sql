SELECT * EXCEPT (content) FROM snapshot_values WHERE content IN (SELECT content FROM snapshots WHERE latest)
