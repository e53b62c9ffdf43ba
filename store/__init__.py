"""The workspace on disk: schema, locking, files and every line of SQL."""
