"""The database backend for PostgreSQL, reached directly or through a pooler."""
