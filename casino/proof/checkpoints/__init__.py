"""Signs checkpoints, and checks the ledger against them."""
