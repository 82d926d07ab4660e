"""Forwards to the modules that now hold these, until the last importers have moved."""

from tables.wording.amounts import chips
from tables.wording.names import game_title

__all__ = ["chips", "game_title"]
