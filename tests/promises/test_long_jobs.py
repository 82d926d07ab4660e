"""On SQLite, a running site gets its turns at the write lock while a long job goes on."""

import json
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import datetime

import pytest

from ledger import clock
from tests.support.live import hear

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
    player, waits = crowded.client().sit(), []
    began, process = clock.now(), crowded.spawn(*job.split())
    with player.socket() as socket:
        while process.poll() is None:
            for bets in ({"1": 100}, {}):
                socket.send(json.dumps(player.command("bet", bets=bets)))
                sent = clock.now()
                reply = hear(socket, lambda message: "id" in message)
                made = clock.from_datetime(datetime.fromisoformat(reply["events"][0]["at"]))
                waits.append((sent, made))
    assert process.returncode == 0

    # Only what overtook a waiting bet counts, so it does not matter how often this test bets.
    with closing(sqlite3.connect(crowded.folder / "data/casino.sqlite3")) as database:
        query = "SELECT at FROM ledger_event WHERE type = ? AND at > ?"
        done = [at for (at,) in database.execute(query, (event, began))]
    assert len(done) >= 600
    assert max(sum(sent < at < made for at in done) for sent, made in waits) <= len(done) / 3
    # A step that began just before a bet was sent overtook nothing. Its events share one time.
    assert max(Counter(done).values()) <= len(done) / 3
