"""Private rooms and tournaments: their rules as pure functions, and what acts on them."""
