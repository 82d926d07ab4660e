"""Proves the books: audit, rebuild, export, verify and signed checkpoints."""
