"""On SQLite, a running site gets its turns at the write lock while a long job goes on."""

import sqlite3
from contextlib import closing
from itertools import groupby

import pytest

MANY_TABLES = """
from django.db import transaction
from tables.writing import operating, players
with transaction.atomic():
    operating.save_game("crowded", operating.Rules(), None, "test")
    for _ in range(600):
        operating.open_private_table(players.enrol().pk, "crowded")
"""


@pytest.fixture(scope="module")
def crowded(embedded):
    embedded.site.python(MANY_TABLES)
    return embedded.site


@pytest.mark.parametrize(
    ("job", "event"),
    [
        ("tokens 1000", "chips_issued"),
        ("game crowded decks=8", "game_changed"),
    ],
)
def test_bets_are_committed_all_through_a_long_job(crowded, job, event):
    player = crowded.client().sit()
    process = crowded.spawn(*job.split())
    while process.poll() is None:
        for bets in ({"1": 100}, {}):
            assert "error" not in player.send("bet", bets=bets)
    assert process.returncode == 0
    own = f"table:{player.view['table']}"
    with closing(sqlite3.connect(crowded.folder / "data/casino.sqlite3")) as database:
        in_order = database.execute(
            "SELECT stream = :own FROM ledger_event WHERE (stream = :own OR type = :event)"
            " AND at > (SELECT min(at) FROM ledger_event WHERE stream = :own) ORDER BY at",
            {"own": own, "event": event},
        )
        uninterrupted = [len(list(run)) for (is_bet,), run in groupby(in_order) if not is_bet]
    assert max(uninterrupted) <= sum(uninterrupted) / 3
