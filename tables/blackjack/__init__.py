"""The game of blackjack. `decide` turns a command into events, and `evolve` applies them.

Nothing here reads a clock, a database or a source of randomness; callers pass those in.
"""
