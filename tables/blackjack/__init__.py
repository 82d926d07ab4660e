"""The game, pure: `decide` turns a command into events and `evolve` folds them into a table.

Nothing here reads a clock, a database or a source of randomness; callers pass those in.
"""
