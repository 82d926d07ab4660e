"""Spreads an audit over the Celery workers of several machines, through Redis."""
