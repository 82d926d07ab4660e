"""Each page on a small site and on a large one, fetched in turn over HTTP."""

import json
from collections.abc import Iterator
from functools import partial
from http.client import HTTPConnection
from statistics import median

from benchmarks.ledgers import Ledgers
from benchmarks.meters import seconds
from tests.support.site import SIGN_IN
from tests.support.stacks import Stack

FETCHES = 15
_CONSOLE = """
import io
from tests.support.console_tour import addresses
from django.core.management import call_command
from casino.console.models import AdjustmentRequest
pit = Player.objects.create_superuser("pit")
AdjustmentRequest.objects.create(at=0, actor=pit, player=Player.objects.earliest("id"), amount=1)
call_command("audit", stdout=io.StringIO(), verbosity=0)  # Its page has the randomness report.
print(json.dumps([f"consoleid={session_of(pit, console=True)}", addresses()]))
"""
_PLAYER = """
from ledger import clock
from tables.reading import history
from tables.writing import operating
from tests.support.gambler import Gambler
player = Player.objects.get(username="veteran")
seats = history.seats_of(player.pk)
old = seats[seats.count() // 2]
day = clock.to_datetime(old.ended_at).date()
gambler = Gambler.__new__(Gambler)
gambler.id, gambler.table = player.pk, operating.open_private_table(player.pk, "classic")
while gambler.deal()["view"]["phase"] not in ("insurance", "playing"):
    pass
print(json.dumps([f"sessionid={session_of(player)}", {
    "API hint": f"/api/v1/tables/{gambler.table}/hint",
    "history": "/history",
    "history, one table": f"/history?table={old.table}",
    "history, blackjacks": "/history?outcome=blackjack",
    "history, a rare outcome": "/history?outcome=surrender",
    "history, a day long ago": f"/history?first_day={day}&last_day={day}",
    "history, losses at one table": f"/history?table={old.table}&outcome=lose",
    "coach's report": "/history/coach",
    "practice": "/practice",
    "replay": f"/rounds/{old.round_id}",
    "statement": "/statement",
    "lobby": "/lobby",
    "table": f"/tables/{old.table}",
    "table's reasons": f"/tables/{old.table}/reasons",
    "rules": "/games/classic",
    "account": "/account",
    "API history": f"/api/v1/rounds?before={old.round_id}",
    "API record": f"/api/v1/rounds/{old.round_id}",
    "API review": f"/api/v1/rounds/{old.round_id}/review",
    "API receipt": f"/api/v1/rounds/{old.round_id}/receipt",
    "public key": "/public-key.pem",
    "API standing": "/api/v1/me/standing",
    "API lobby": "/api/v1/tables",
}]))
"""
_CLUB = """
from casino.accounts.models import SiteInvitation
from tables.rooms import house
from tests.support.console_tour import address
player, pit = Player.objects.get(username="veteran"), Player.objects.create_superuser("pit")
ended, coming, season = house.named("night-0"), house.named("coming-0"), "Season%201"
invitation = SiteInvitation.objects.latest("made_at")
cookies = f"sessionid={session_of(player)}; consoleid={session_of(pit, console=True)}"
lobby = Client(HTTP_HOST="127.0.0.1", HTTP_COOKIE=cookies).get("/lobby").text
mark = lobby.partition('data-mark="')[2].partition('"')[0]
drills = ("hard", "values", "running", "true", "indices", "insurance")
print(json.dumps([cookies, {
    "front page": "/",
    "lobby": "/lobby",
    "open lobby, changed": "/lobby?since=earlier",
    "open lobby, unchanged": f"/lobby?since={mark}",
    "header": f"/header?player={player.pk}",
    "history": "/history",
    "past rooms": "/history/rooms",
    "account": "/account",
    "a player's data": "/account/data",
    "coming tournament": f"/rooms/{coming}",
    "its calendar file": f"/rooms/{coming}/calendar.ics",
    "ended tournament": f"/rooms/{ended}",
    "its rounds": f"/rooms/{ended}/rounds",
    "television": "/screen",
    "season": f"/seasons/{season}",
    "season, one line": f"/seasons/{season}/players/{player.pk}",
    "season as CSV": f"/seasons/{season}/table.csv",
    "daily ten": "/daily",
    **{f"practice, {drill}": f"/practice?drill={drill}" for drill in drills},
    "chart with index plays": "/games/classic",
    "manifest": "/manifest.webmanifest",
    "colours": "/site/0b3d2e-d4af37.css",
    "API rooms": "/api/v1/rooms",
    "API room": f"/api/v1/rooms/{ended}",
    "API season": f"/api/v1/seasons/{season}",
    **{f"console, {name}": address(name) for name in (
        "index", "players", "rooms", "seasons", "invitations", "site", "significant"
    )},
    "console, a member": address("player", player.pk),
    "console, the house's rooms": address("rooms", house="on"),
    "console, rooms by title": address("rooms", q="night"),
    "console, a member's rooms": address("rooms", player="veteran"),
    "console, a tournament": address("room", ended),
    "console, a season": address("season", "Season 1"),
    "console, ending a season": address("end-season", "Season 1"),
    "console, an invitation": address("invitation", invitation.pk),
    "console, search for a common word": address("search", q="member"),
    "console, search for two words": address("search", q="mem 4"),
}]))
"""
_STATEMENTS = """
from datetime import date, timedelta
from ledger import clock
from ledger.models import Wallet
from tests.support.console_tour import address
pit = Player.objects.create_superuser("pit")
last = date.fromisoformat(clock.local_day(Wallet.objects.latest("at").at))
first, middle = last - timedelta(2), last - timedelta(1)
print(json.dumps([f"consoleid={session_of(pit, console=True)}", {
    "all three days": address("statement", first=first, last=last),
    "the middle day": address("statement", first=middle, last=middle),
    "the middle day, people only": address("statement", first=middle, last=middle, crowd="people"),
    "the last day": address("statement", first=last, last=last),
}]))
"""
_STORE_MIDNIGHTS = """
from benchmarks.meters import seconds
from casino.console.queries.chips_owed import store_one_midnight
print(max(seconds(store_one_midnight) for _ in range(2)))
"""
_DOWNLOADS = """
from tables.reading import history
player, pit = Player.objects.get(username="veteran"), Player.objects.create_superuser("pit")
cookies = f"sessionid={session_of(player)}; consoleid={session_of(pit, console=True)}"
print(json.dumps([cookies, {
    "a round's coach": f"/rounds/{history.seats_of(player.pk)[0].round_id}/coach",
    "statement as CSV": "/statement.csv",
    "a player's data": "/account/data",
    "report as CSV": "/admin/reports/table.csv",
    "period statement as CSV": "/admin/statement.csv",
    "checkpoints": "/admin/audits/checkpoints.jsonl",
    "export": "/admin/audits/ledger.jsonl",
    "evidence": "/admin/audits/evidence.zip",
}]))
"""


class Visitor:
    def __init__(self, running: Stack, script: str) -> None:
        self._cookie, self.pages = json.loads(running.site.python(SIGN_IN + script))
        running.start()
        self._port = running.site.port

    def fetch(self, page: str) -> None:
        connection = HTTPConnection("127.0.0.1", self._port)
        connection.request("GET", self.pages[page], headers={"Cookie": self._cookie})
        response = connection.getresponse()
        response.read()
        connection.close()
        if response.status != (204 if page.endswith("unchanged") else 200):
            raise RuntimeError(f"{self.pages[page]} answered {response.status}")


def compare(
    ledgers: Ledgers, small: str, large: str, script: str, fetches: int = FETCHES
) -> Iterator[str]:
    with ledgers.copy_of(small) as one, ledgers.copy_of(large) as other:
        visitors = Visitor(one, script), Visitor(other, script)
        for page in visitors[0].pages:
            turns = [[seconds(partial(v.fetch, page)) for v in visitors] for _ in range(fetches)]
            before, after = (median(times) * 1000 for times in zip(*turns, strict=True))
            yield f"{page}: {before:.1f} ms, then {after:.1f} ms, {after / before:.2f}x"


def of_a_player(ledgers: Ledgers) -> Iterator[str]:
    """Times a player's pages when they have played 1,000 rounds, then 100,000."""
    yield from compare(ledgers, "newcomer", "veteran", _PLAYER)


def downloads(ledgers: Ledgers) -> Iterator[str]:
    """Times downloads with 1,000 rounds, then 100,000. Each is fetched once, with cold caches."""
    yield from compare(ledgers, "newcomer", "veteran", _DOWNLOADS, fetches=1)


def of_the_console(ledgers: Ledgers) -> Iterator[str]:
    """Times the console's pages on a site of 100,000 events, then of 1,000,000."""
    yield from compare(ledgers, "100k", "1m", _CONSOLE)


def of_a_club(ledgers: Ledgers) -> Iterator[str]:
    """Times a club's pages, its console's too, after 25 tournaments and then after 500."""
    yield from compare(ledgers, "new_club", "old_club", _CLUB)


def period_statement(ledgers: Ledgers) -> Iterator[str]:
    """Times it with 100,000 wallets, each of which was used on three days in a row."""
    with ledgers.copy_of("wallets") as running:
        yield f"storing a midnight: {float(running.site.python(_STORE_MIDNIGHTS)):.1f} s"
        visitor = Visitor(running, _STATEMENTS)
        for page in visitor.pages:
            times = [seconds(partial(visitor.fetch, page)) for _ in range(5)]
            yield f"{page}: {median(times) * 1000:.0f} ms"
