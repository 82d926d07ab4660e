"""Forwards to the modules that now hold these, until the last importers have moved."""

from tables.wording.names import OUTCOMES, private_tables
from tables.wording.times import moment

__all__ = ["OUTCOMES", "moment", "private_tables"]
