"""The pages outside rooms, grouped by subject."""
