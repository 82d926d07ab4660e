"""Measures the site, on real servers that it starts itself. The tests use the same harness."""
