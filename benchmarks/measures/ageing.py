"""Reports on two sites that have the same play each day, one ten times as old as the other."""

from collections.abc import Iterator

from benchmarks.ledgers import Ledgers
from benchmarks.measures.pages import compare

_REPORTS = """
from django.db.models import Count
from casino.console.forms.filters import PeriodFilter
from ledger.clock import today
from tables.models import Seat
from tests.casino.console.pages import address
busiest = Seat.objects.values("player").annotate(n=Count("number")).latest("n")["player"]
player, pit = Player.objects.get(pk=busiest), Player.objects.create_superuser("pit")
pages = {
    "dashboard": address("index"),
    "returns": address("returns"),
    "a player": address("player", busiest),
    "a player's statement": "/statement",
}
periods = {"Two weeks": ("", ""), **PeriodFilter.presets(), "All time": ("2000-01-01", today())}
for name, (first, last) in periods.items():
    for by in ("day", "game", "table", "player"):
        pages[f"by {by}, {name.lower()}"] = address("report", by, first=first, last=last)
    pages[f"period statement, {name.lower()}"] = address("statement", first=first, last=last)
cookies = f"sessionid={session_of(player)}; consoleid={session_of(pit, console=True)}"
print(json.dumps([cookies, pages]))
"""


def of_reports(ledgers: Ledgers) -> Iterator[str]:
    """Times each report for each period on a site that is 73 days old, then two years old."""
    yield from compare(ledgers, "100k", "1m", _REPORTS)
