"""What packing saves, and what it costs to do and to read."""

import json
from collections.abc import Iterator

from benchmarks.ledgers import Ledgers
from benchmarks.meters import cost
from tests.support.site import SIGN_IN, Site

# Both sides are compacted first, so that neither figure holds space that is free for reuse.
_SIZE = """
from django.db import connection
from tables.models import Round
with connection.cursor() as cursor:
    if connection.vendor == "sqlite":
        cursor.execute("VACUUM")
        cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    else:
        cursor.execute("VACUUM (FULL, ANALYZE)")
        cursor.execute("SELECT pg_database_size(current_database())")
    print(cursor.fetchone()[0], Round.objects.count())
"""
# No pack is left open from the fetch before. Each address counts by its best time, since the fresh
# and the packed site cannot take turns, and a slow minute would otherwise fall on only one.
_READING = """
import statistics, time
from ledger import packs
from tables.reading import history
player = Player.objects.get(username="veteran")
seats = history.seats_of(player.pk)
rounds = [seats[seats.count() * step // 11].round_id for step in range(1, 11)]
client = Client(SERVER_NAME="localhost")
client.cookies["sessionid"] = session_of(player)
def fetch(path):
    packs._columns.cache_clear(), packs._hashes.cache_clear()
    start = time.perf_counter()
    assert client.get(path).status_code == 200, path
    return 1000 * (time.perf_counter() - start)
pages = {
    "replay": "/rounds/{}",
    "API record": "/api/v1/rounds/{}",
    "history": "/history",
    "API history": "/api/v1/rounds?before={}",
    "statement": "/statement",
}
times = {(page, round): [] for round in rounds for page in pages}
for page, round in [*times] * 5:
    times[page, round].append(fetch(pages[page].format(round)))
best = lambda page: statistics.median(min(times[page, round]) for round in rounds)
print(json.dumps({page: best(page) for page in pages}))
"""


def against_rows(ledgers: Ledgers) -> Iterator[str]:
    with ledgers.copy_of("empty") as running:
        empty, _ = _size(running.site)
    with ledgers.copy_of("1m") as running:
        yield from _pack(running.site, "two years of bots", empty)
    with ledgers.copy_of("regular") as running:
        fresh = _reading(running.site)
        yield from _pack(running.site, "one player", empty)
        for page, packed in _reading(running.site).items():
            yield f"{page}: {fresh[page]:.1f} ms, then {packed:.1f} ms, {packed / fresh[page]:.2f}x"


def _pack(site: Site, label: str, empty: int) -> Iterator[str]:
    """`empty` is the size of a new site, which on PostgreSQL is most of a small one's."""
    before, rounds = _size(site)
    spent = cost(site, "pack", "--older-than", 0)
    after, _ = _size(site)
    yield f"{label}: {rounds} rounds packed in {spent.seconds:.1f} s, {spent.peak_megabytes:.0f} MB"
    for what, less in (("whole database", 0), ("beyond a new site", empty)):
        was, now = (before - less) / rounds, (after - less) / rounds
        yield f"{label}, {what}: {was:.0f} bytes a round, then {now:.0f}, {was / now:.2f}x smaller"


def _size(site: Site) -> tuple[int, int]:
    size, rounds = map(int, site.python(_SIZE).split())
    return size, rounds


def _reading(site: Site) -> dict[str, float]:
    return dict(json.loads(site.python(SIGN_IN + _READING)))
