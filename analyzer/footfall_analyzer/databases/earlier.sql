SELECT DISTINCT customer FROM pulls FINAL WHERE database = {database:String} AND ok AND customer != ''
