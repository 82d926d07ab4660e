"""A player's own pages: signing up and in, history, statement and limits."""
