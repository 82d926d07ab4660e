"""Who a player is: signing up and in, names, limits, and their data."""
