"""Measures the site, on real servers that it starts itself."""
