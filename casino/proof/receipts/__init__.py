"""Signs a receipt for a player's round, and later checks the ledger against it."""
