"""The checks on streams and rounds. They work alike on a database, an export or a record."""
