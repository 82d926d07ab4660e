from tables.models.access import ApiToken, ShareLink
from tables.models.odds import KeptOdds, Review
from tables.models.operations import DatabaseIdentity, Incident, LateCommand, Pulse, SetAside
from tables.models.projections import Floor, Game, Receipt, Round, Seat, Table, Total

__all__ = [
    "ApiToken",
    "DatabaseIdentity",
    "Floor",
    "Game",
    "Incident",
    "KeptOdds",
    "LateCommand",
    "Pulse",
    "Receipt",
    "Review",
    "Round",
    "Seat",
    "SetAside",
    "ShareLink",
    "Table",
    "Total",
]
