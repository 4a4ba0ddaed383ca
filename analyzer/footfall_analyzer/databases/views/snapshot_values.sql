SELECT
    name,
    $customer AS customer,
    if(user_id = 0, '', lower(leftPad(hex(user_id), 16, '0'))) AS user,
    value,
    content,
    if(person = 0, 0, cityHash64(person, cityHash64(customer))) AS user_id
FROM setting_rows AS raw FINAL
WHERE $person_counts
