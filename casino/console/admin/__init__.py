"""The models' admins. Importing this package registers them with the console's site."""

from casino.console.admin import (
    approvals,
    audits,
    games,
    looks,
    players,
    rooms,
    rounds,
    seasons,
    site_invitations,
    staff,
    tables,
)

__all__ = [
    "approvals",
    "audits",
    "games",
    "looks",
    "players",
    "rooms",
    "rounds",
    "seasons",
    "site_invitations",
    "staff",
    "tables",
]
