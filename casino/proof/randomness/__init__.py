"""Tests the cards that were dealt against what their shoes held."""
