"""The database backend for SQLite, which several processes write to."""
