/*
title = "Bought but not used"
description = "Modules that a customer has bought and did not use. Where that cannot be known, the status says why."
topic = "Customers"
denominator = "the modules that were bought"
*/
WITH
    (feature -> arrayFilter(module -> match(feature, module.2), module_patterns).1) AS modules_of,
    used AS (
        SELECT arrayJoin(customers) AS customer, module
        FROM (SELECT name, groupArray(customer) AS customers FROM usage GROUP BY name) AS features
        ARRAY JOIN modules_of(name) AS module
    ),
    measured AS (
        SELECT arrayJoin(for_customers) AS customer, arrayJoin(modules_of(feature)) AS module, for_all FROM watched
    )
SELECT
    segment,
    customer,
    module,
    multiIf(
        customer NOT IN (SELECT customer FROM users), 'no data',
        (customer, module) IN (SELECT customer, module FROM measured), 'unused',
        module IN (SELECT module FROM measured WHERE for_all), 'unused',
        -- A source that does not say what it watches is taken to watch everybody, once it has sent the event.
        module NOT IN (SELECT module FROM measured) AND module IN (SELECT module FROM used), 'unused',
        'not measured'
    ) AS status
FROM purchases
WHERE (customer, module) NOT IN used
ORDER BY segment, status DESC, customer, module
