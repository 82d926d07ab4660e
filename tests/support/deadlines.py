"""Makes many deadlines fall in one microsecond, and reads from the ledger when each was met.

Run it with `casino shell`, beside a running site: it prints what it found as JSON.
"""

import json
import secrets
from collections import Counter
from unittest.mock import patch

from ledger import clock
from ledger.models import Event, Player
from ledger.wallets.commands import Welcome
from ledger.wallets.decide import WELCOME_CENTS
from ledger.wallets.stream import WalletStream
from tables import models
from tables.blackjack.commands import Command
from tables.blackjack.rules import Rules
from tables.reading import lobby
from tables.streams.table import table_stream
from tables.writing import operating, writer
from tables.writing.messages import Request
from tables.writing.unit import unit_of_work
from tests.support.services import until

TURN_SECONDS = 4


def _open_tables(count: int) -> dict[str, int]:
    game = operating.save_game("due", Rules(private_turn_seconds=TURN_SECONDS), None, "benchmark")
    row, owners = operating.game_named("due"), dict[str, int]()
    while len(owners) < count:
        names = [f"bot-{secrets.token_hex(5)}" for _ in range(min(50, count - len(owners)))]
        with unit_of_work() as work:  # In bulk, since `enrol` would be most of the cost.
            bots = [Player(username=name, is_bot=True) for name in names]
            for player in Player.objects.bulk_create(bots):
                work.run(work.begin(WalletStream, player.pk), Welcome(WELCOME_CENTS))
                owners[lobby.private_table_id(player.pk, row)] = player.pk
    writer.submit([Request(t, Command("open", game=game, owner=p)) for t, p in owners.items()])
    return owners


def main(count: int) -> None:
    # Some rounds end at the deal, on a blackjack, and have no deadline.
    owners, instant = _open_tables(count + count // 5), clock.now()
    with patch.object(clock, "now", lambda: instant):
        writer.submit(
            [
                Request(table, Command(kind, player, kind, 3, bets))  # type: ignore[arg-type]
                for table, player in owners.items()
                for kind, bets in (("bet", {1: 100}), ("deal", None))
            ]
        )
    deadline = instant + TURN_SECONDS * clock.SECOND
    waiting = models.Table.objects.filter(game="due", deadline=deadline)
    until(lambda: clock.now() > deadline and not waiting.exists())
    all_done = clock.now()
    until(lambda: not models.Table.objects.filter(game="due", deadline__isnull=False).exists())
    events = Event.objects.filter(stream__in=[table_stream(table) for table in owners])
    automatic = events.filter(type__in=["hand_stood", "insurance_passed"])
    acts = Counter(automatic.values_list("stream", "type"))
    found = {
        "acted_on": len({stream for stream, _ in acts}),
        "most_times": max(acts.values()),
        "early": automatic.filter(at__lt=deadline).count(),
        "unsettled": len(owners) - events.filter(type="round_settled").count(),
        "seconds": (all_done - deadline) / clock.SECOND,
    }
    print(json.dumps(found))
