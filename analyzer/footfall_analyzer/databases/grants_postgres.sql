--: account
-- PostgreSQL on $server. Run this with psql, as a superuser. Then set a password: \password $account
SELECT 'CREATE ROLE ' || $quoted_account_text || ' LOGIN'
WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = $account_text) \gexec
--: database
\connect $database
GRANT CONNECT ON DATABASE $database TO $account;
--: schema
GRANT USAGE ON SCHEMA $schema TO $account;
--: columns
GRANT SELECT ($columns) ON $table TO $account;
--: counted
-- Counting a table's rows takes the right to one column, so this gives the first.
SELECT format('GRANT SELECT (%I) ON %s TO %I', attname, attrelid::regclass, $account_text)
FROM pg_attribute WHERE attrelid = $table_text::regclass AND attnum > 0 AND NOT attisdropped
ORDER BY attnum LIMIT 1 \gexec
