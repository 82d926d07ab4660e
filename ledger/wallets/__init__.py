"""A player's chips, limits and exclusions, as one stream each."""
