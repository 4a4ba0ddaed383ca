--: account
-- MySQL or MariaDB on $server. Run this as an administrator.
-- Then set a password: ALTER USER $account IDENTIFIED BY '...' ACCOUNT UNLOCK;
CREATE USER IF NOT EXISTS $account ACCOUNT LOCK;
--: search
GRANT SHOW DATABASES ON *.* TO $account;
--: database
USE $database;
--: columns
GRANT SELECT ($columns) ON $table TO $account;
--: counted
-- Counting a table's rows takes the right to one column, so this gives the first.
SELECT CONCAT('GRANT SELECT (`', REPLACE(column_name, '`', '``'), '`) ON ', $table_text, ' TO ', $quoted_account_text)
INTO @first_column FROM information_schema.columns
WHERE table_schema = COALESCE(NULLIF($schema_name_text, ''), DATABASE()) AND table_name = $table_name_text
ORDER BY ordinal_position LIMIT 1;
PREPARE first_column FROM @first_column;
EXECUTE first_column;
