"""The models' admins. Importing this package registers them with the console's site.

To list another model, register a `ConsoleAdmin` with `site=site` and a unique, indexed `ordering`,
and import it here. Add it to `_SECTIONS` in `casino/console/site.py`, and its `view` permission to
the roles in `casino/console/access/rights.py`.

To add an action, write an `Action` form, which asks for a reason and does the work. Pass it to
`act_on_row` in a method with Unfold's `@action`, and name that method in `actions_detail`.

Give each new page an address in `tests/support/console_tour.py`, and its roles in
`tests/casino/console/test_access.py`.
"""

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
