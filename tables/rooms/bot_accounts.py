"""The accounts that rooms' bots play under. They are reused, and their wallets stay empty."""

from collections import Counter
from collections.abc import Collection

from ledger import sql, waiting
from ledger.models import Player
from tables.writing import players

# Once this many accounts are in open rooms, they are shared between rooms. That is a last resort,
# since tables that share a bot also share the lock on its wallet.
MOST_ACCOUNTS = 500
# No person can take a name of this form, and players see it as "Bot 12".
_NAMES = [f"bot-{number:010x}" for number in range(1, MOST_ACCOUNTS + 1)]


def existing() -> dict[int, str]:
    accounts = Player.objects.filter(username__in=_NAMES, is_bot=True)
    return dict(accounts.values_list("id", "username"))


def take(count: int, *, unfit: Collection[int]) -> tuple[int, ...]:
    """The accounts that are in the fewest open rooms. Call it in the unit that seats them."""
    waiting.lock_name("the accounts of bots")
    accounts = existing()
    # SQLite keeps the order of a CROSS JOIN, so it starts from the few rooms that are open.
    places = sql.look_up(
        "m.player_id",
        "tables_room r CROSS JOIN tables_member m CROSS JOIN ledger_player p"
        " WHERE r.ended_at IS NULL AND m.room_id = r.id AND m.presence = 'present'"
        " AND p.id = m.player_id AND p.is_bot",
    )
    rooms = Counter(player for (player,) in places)
    fit = sorted(accounts.keys() - set(unfit), key=lambda bot: (rooms[bot], bot))
    missing = max(count - sum(not rooms[bot] for bot in fit), 0)
    names = sorted(set(_NAMES) - set(accounts.values()))[:missing]
    made = [players.enrol("bot", name=name, cents=0).pk for name in names]
    return tuple(sorted([*made, *fit][:count]))
