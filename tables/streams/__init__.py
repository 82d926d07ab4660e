"""The table, game and casino streams, and the projections that each one writes."""
