SELECT * FROM rejects WHERE {reason:String} IN ('', reason) ORDER BY source
