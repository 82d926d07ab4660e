from tables.models.access import ApiToken, ShareLink
from tables.models.odds import Review, StoredChoices, StoredOdds
from tables.models.operations import DatabaseIdentity, Heartbeat, Incident, LateCommand, SetAside
from tables.models.projections import AcceptedCommand, Casino, Game, Round, Seat, Table, Total

__all__ = [
    "AcceptedCommand",
    "ApiToken",
    "Casino",
    "DatabaseIdentity",
    "Game",
    "Heartbeat",
    "Incident",
    "LateCommand",
    "Review",
    "Round",
    "Seat",
    "SetAside",
    "ShareLink",
    "StoredChoices",
    "StoredOdds",
    "Table",
    "Total",
]
