"""Signs a receipt for a player's round, and holds the ledger to it."""
