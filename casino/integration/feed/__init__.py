"""The feed: what happened, in an order that a reader can follow with a cursor."""
