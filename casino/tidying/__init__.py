"""Deletes what the site no longer needs, so that only the ledger and its records grow."""
