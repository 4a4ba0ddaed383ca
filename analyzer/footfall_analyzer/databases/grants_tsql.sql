--: account
-- SQL Server on $server. Run this as an administrator, after: CREATE LOGIN $account WITH PASSWORD = '...';
--: database
USE $database;
IF USER_ID($account_text) IS NULL CREATE USER $account FOR LOGIN $account;
--: columns
GRANT SELECT ($columns) ON $table TO $account;
