"""Signs checkpoints, and holds the ledger to them."""
