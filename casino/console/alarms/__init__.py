"""Alarms: which are still open, and how they reach someone outside the site."""
