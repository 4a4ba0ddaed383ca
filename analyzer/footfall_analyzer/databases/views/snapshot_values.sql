SELECT
    name,
    $customer AS customer,
    if(person = 0, '', $user) AS user,
    value,
    content,
    if(person = 0, 0, $user_id) AS user_id
FROM setting_rows AS raw FINAL
WHERE $person_counts
