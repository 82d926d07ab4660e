"""Packing loses nothing: killed at any statement, run twice at once, or beside play."""

import re

import pytest

pytestmark = pytest.mark.postgresql_too

PLAY = """
from tests.support.gambler import Gambler
for gambler in (Gambler(game="brisk"), Gambler(game="brisk")):
    for _ in range(40):
        gambler.play_round(100)
"""
# Each child is killed one statement later than the last, until one is left to finish. A commit
# comes between two statements, so children die on both sides of it.
KILLED_AT_EACH_STEP = """
import itertools, os, signal
from django.db import connection
from ledger import clock, packing, store
from ledger.models import Event, Pack
packing.EVENTS_IN_A_PACK, packing._EVENTS_IN_A_STEP = 4, 8
streams = list(Event.objects.filter(version=1).values_list("stream", flat=True))
ledger = lambda: store.read_spans([store.Span(name, 1, 10**6) for name in streams])
whole = ledger()
moment = min(Event.objects.filter(version=20).values_list("at", flat=True))
for fatal in itertools.count():
    connection.close()
    if not (child := os.fork()):
        statements = itertools.count()
        def execute(run, *arguments):
            result = run(*arguments)
            if next(statements) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
            return result
        with connection.execute_wrapper(execute):
            packing.pack_up_to(moment)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert ledger() == whole, fatal
    if status != -signal.SIGKILL:
        break
print(status, fatal, Pack.objects.count())
"""


@pytest.fixture(scope="module")
def played(make_site):
    site = make_site()
    site.run("game", "brisk", "shuffle_seconds=0")
    site.python(PLAY)
    return site


def test_a_kill_after_any_statement_loses_nothing(played):
    status, kills, packs = map(int, played.python(KILLED_AT_EACH_STEP).split())
    assert (status, kills > 10, packs > 3) == (0, True, True)


def test_two_packers_run_beside_play_and_no_restore_is_imagined(played):
    played.serve()
    idle, busy = played.client().sit(game="brisk"), played.client().sit(game="brisk")

    def play_round(player):
        player.deal({"1": 100})
        while (phase := player.view["phase"]) in ("insurance", "playing"):
            assert "error" not in player.send("pass" if phase == "insurance" else "stand")

    play_round(idle)
    packers = [played.spawn("pack", "--older-than", 0) for _ in range(2)]
    while any(packer.poll() is None for packer in packers):
        play_round(busy)
    assert [packer.returncode for packer in packers] == [0, 0]
    play_round(idle)
    assert re.search(r"^Packed [\d,]+ events", played.log, re.MULTILINE)
    assert "site_restored" not in played.run("export")
    played.run("audit")
