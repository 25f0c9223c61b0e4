"""The SQLite file: its transactions, schema, search index and backups."""
