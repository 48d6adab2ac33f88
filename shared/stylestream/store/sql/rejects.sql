SELECT * FROM rejects WHERE has(['', reason], {reason:String}) ORDER BY source
