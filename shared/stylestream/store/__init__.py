"""ClickHouse, embedded or as a server: the connection, the schema and the SQL."""
