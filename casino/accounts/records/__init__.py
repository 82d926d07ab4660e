"""A player's own records: their statement, and the download of their data."""
