"""Two requests at once, each on a connection of its own to a real database."""

import pytest

RACES = """
import time
from concurrent.futures import ThreadPoolExecutor
from casino.console import adjusting
from ledger.models import Player
from tables.writing import cashier
from ledger.wallets.stream import read_wallet_state
from tables.writing import players

def slowly(function):
    return lambda *given, **named: time.sleep(0.2) or function(*given, **named)

cashier.adjust = slowly(cashier.adjust)  # Both have read by now, unless a lock stops one.
asker, *others = [Player.objects.create_superuser(name) for name in ("ada", "bea", "cy")]
wallets = [players.enrol(cents=1).pk for _ in range(2)]

def balances():
    return sorted(read_wallet_state(player).balance - 1 for player in wallets)

with ThreadPoolExecutor(2) as pool:
    list(pool.map(lambda id: adjusting.adjust_or_ask(id, 600_000, asker.pk, "x", None), wallets))
    print(balances())
    request = adjusting.waiting().get().pk
    clicks = [pool.submit(adjusting.decide, request, each, "x", approved=True) for each in others]
    print(sum("already approved" in str(click.exception()) for click in clicks), balances())
"""


@pytest.mark.postgresql_too
def test_a_race_neither_evades_the_amount_nor_pays_twice(make_site):
    site = make_site()
    site.run("migrate")
    assert site.python(RACES).splitlines()[-2:] == ["[0, 600000]", "1 [600000, 600000]"]
