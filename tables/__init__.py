"""Blackjack as a service: the write path, its projections, the API and the socket."""
