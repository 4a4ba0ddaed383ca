-- For rows grouped by an attribute's value: whether three users share it, or three customers where there is no user.
-- Sixteen hexadecimal digits are what a pseudonymised attribute holds.
(attribute, shown) -> has(safe_attributes, attribute) OR (
    greatest(
        uniqUpToIf(2)(user_id, user_id != 0), uniqUpToIf(2)(cityHash64(customer), user_id = 0 AND customer != '')
    ) > 2
    AND NOT match(shown, '\\b[0-9a-f]{16}\\b')
)
