from tables.models.access import ApiToken, ShareLink
from tables.models.odds import Review, StoredChoices, StoredOdds
from tables.models.operations import DatabaseIdentity, Heartbeat, Incident, LateCommand, SetAside
from tables.models.projections import AcceptedCommand, Casino, Game, Round, Seat, Table, Total
from tables.models.reactions import Reaction
from tables.models.rollups import CashierRollup, GameRollup, PlayerRollup, RollupProgress
from tables.models.rooms import Member, Room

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
