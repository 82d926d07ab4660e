"""Two requests at once, each on a connection of its own to a real database."""

import pytest

RACES = """
import threading
from concurrent.futures import ThreadPoolExecutor
from casino.console import adjusting
from ledger.models import Player
from django.db import connection
from ledger import sql
from ledger.work import Work
from tests.support.services import until
from ledger.wallets.stream import read_wallet_state
from tables.writing import players

decided, flush = set(), Work.flush

def flush_late(work):
    # Both have decided by now, unless a lock stops one. On SQLite, the transaction's start does.
    decided.add(threading.get_ident())
    if connection.vendor == "postgresql":
        until(lambda: len(decided) == 2 or sql.select("SELECT 1 FROM pg_locks WHERE NOT granted"))
    flush(work)

asker, *others = [Player.objects.create_superuser(name) for name in ("ada", "bea", "cy")]
wallets = [players.enrol(cents=1).pk for _ in range(2)]

def balances():
    return sorted(read_wallet_state(player).balance - 1 for player in wallets)

Work.flush = flush_late
with ThreadPoolExecutor(2) as pool:
    list(pool.map(lambda id: adjusting.adjust_or_ask(id, 600_000, asker.pk, "x", None), wallets))
    print(balances())
    decided.clear()
    request = adjusting.waiting().get().pk
    clicks = [pool.submit(adjusting.decide, request, each, "x", approved=True) for each in others]
    print(sum("already approved" in str(click.exception()) for click in clicks), balances())
"""


@pytest.mark.postgresql_too
def test_a_race_neither_evades_the_amount_nor_pays_twice(make_site):
    site = make_site()
    site.run("migrate")
    assert site.python(RACES).splitlines()[-2:] == ["[0, 600000]", "1 [600000, 600000]"]
