"""The pages on which a player signs in and manages their account."""
