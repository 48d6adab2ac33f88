SELECT toFixedString(substring(base64Decode({ids:String}), 16 * number + 1, 16), 16)
FROM numbers({count:UInt32})
