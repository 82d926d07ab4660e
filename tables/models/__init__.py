from tables.models.operations import (
    ApiToken,
    DatabaseIdentity,
    Heartbeat,
    Incident,
    LastSweep,
    LateCommand,
    Review,
    SetAside,
    ShareLink,
    StoredChoices,
    StoredOdds,
)
from tables.models.projections import AcceptedCommand, Casino, Game, Round, Seat, Table, Total
from tables.models.rollups import CashierRollup, GameRollup, PlayerRollup, RollupProgress
from tables.models.rooms import Member, Reaction, Room

__all__ = [
    "AcceptedCommand",
    "ApiToken",
    "CashierRollup",
    "Casino",
    "DatabaseIdentity",
    "Game",
    "GameRollup",
    "Heartbeat",
    "Incident",
    "LastSweep",
    "LateCommand",
    "Member",
    "PlayerRollup",
    "Reaction",
    "Review",
    "RollupProgress",
    "Room",
    "Round",
    "Seat",
    "SetAside",
    "ShareLink",
    "StoredChoices",
    "StoredOdds",
    "Table",
    "Total",
]
