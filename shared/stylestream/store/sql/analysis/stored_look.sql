SELECT descriptors[at], if(empty(own_styles), five_styles[at], mapValues(own_styles[at]))
FROM (SELECT *, indexOf(persons, {person:UInt16}) AS at FROM photo_rows FINAL)
WHERE NOT deleted AND at > 0 AND mapContains(codes, {book:UInt32}) AND (city, day, photo_id) IN (
    SELECT city, day, photo_id FROM photo_rows WHERE photo_id = toFixedString(unhex({id:String}), 16)
)
