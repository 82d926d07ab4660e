"""Webhooks: readers of the feed that post each item to an address, at least once."""
