"""No page's work grows with the ledger."""

import pytest
from django.contrib.contenttypes.models import ContentType
from django.db import connection
from django.urls import resolve

from casino.accounts.access import name_words
from casino.accounts.models import NameWord
from casino.console import inviting
from casino.console.access import looks
from casino.console.models import AdjustmentRequest, LogEntry, Look
from casino.console.queries import round_lists, significant
from casino.console.site import site
from casino.integration import keys
from casino.proof import runs
from casino.proof.models import AuditRun
from ledger.models import NotableEvent, Player
from tables.blackjack.rules import Rules
from tables.models import Round, Season
from tables.writing import cashier, operating
from tests.casino.console.pages import add_deliveries, address
from tests.support import console_tour
from tests.support.gambler import Gambler
from tests.support.party import Party
from tests.support.statements import statements

pytestmark = pytest.mark.slow

NOT_PAGES = {
    "login", "logout", "start-audit", "report-csv", "statement-csv", "export", "checkpoints",
    "latest-checkpoint",
    "public-key", "evidence", "jsi18n",
}  # fmt: skip


def cost(console, path):
    """Queries made and, on SQLite, the steps that its engine took to answer them."""
    ContentType.objects.get_for_models(*site._registry, for_concrete_models=False)  # Read once.
    steps = []
    if connection.vendor == "sqlite":
        connection.connection.set_progress_handler(lambda: steps.append(10), 10)
    with statements() as queries:
        assert console.get(path).status_code == 200, path
    if connection.vendor == "sqlite":
        connection.connection.set_progress_handler(None, 0)
    return len(queries), sum(steps)


def test_every_page_of_an_empty_site_opens(console):
    assert all(console.get(path).status_code == 200 for path in console_tour.addresses().values())


def test_the_tour_visits_every_page(console, ann, play):
    play(ann, "win")
    runs.register(AuditRun.Origin.CONSOLE, None)
    AdjustmentRequest.objects.create(at=0, actor=ann.player, player=ann.player, amount=1)
    keys.make("shop", ["players"])
    inviting.make(1, 7, None, "A friend")
    add_deliveries(1)
    Party()
    Season.objects.create(name="Winter", key="winter")
    visited = {
        resolve(path.partition("?")[0]).url_name for path in console_tour.addresses().values()
    }
    pages = console_tour.routes().keys() - NOT_PAGES
    assert visited == {console_tour.ADMIN_NAMES.get(name, name) for name in pages}


def test_no_page_works_harder_after_ten_times_the_play(
    console, boss, ann, stack, go_to, monkeypatch, search_window, rounds_read
):
    search_window(30)
    rounds_read(30)
    monkeypatch.setattr(round_lists, "WINS_SEARCHED", 30)
    stack("AS 9H KD 8C")
    operating.save_game("classic", Rules(penetration=0, shuffle_seconds=0), None, "No waiting")
    gamblers = [Gambler(), Gambler()]
    console.get(address("second-factor"))

    def play_and_measure(count):
        go_to("01-01 12:00")  # A statement does read each adjustment of its own period.
        for _ in range(count):
            cashier.adjust(ann.id, 1, boss.pk, "Test", None)
        go_to("06-01 12:00")
        for _ in range(count):
            for kind, fields in (("bet", {"bets": {1: 50_000}}), ("deal", {})):
                operating.writer.submit([each.request(kind, **fields) for each in gamblers])
        for number in range(2 * count):
            looks.record(boss, Look.What.ROUND, [each.id for each in gamblers], f"{count}-{number}")
        add_deliveries(2 * count)
        return {name: cost(console, path) for name, path in console_tour.addresses().items()}

    # PostgreSQL counts no steps, and twice the play is enough to show a query for each row.
    more = 315 if connection.vendor == "sqlite" else 35
    small, large = play_and_measure(35), play_and_measure(more)
    assert {name: large[name][0] for name in large} == {name: small[name][0] for name in small}
    grown = {n: (small[n], large[n]) for n in small if large[n][1] > 1.5 * small[n][1] + 100}
    assert grown == {}


@pytest.mark.sqlite_only
def test_no_list_of_significant_events_works_harder_with_a_longer_log(console):
    def log_and_measure(kinds, first, last):
        data = {"before": "", "after": "", "changes": [], "what": "", "user": "", "command": ""}
        data |= {"id": "", "uses": 1, "expires_at": 0, "name": "", "winners": []}
        LogEntry.objects.bulk_create(
            LogEntry(at=at, kind=kind, data=data) for at in range(first, last) for kind in kinds
        )
        choices = ["", *significant.KINDS]
        return {kind: cost(console, address("significant", kind=kind)) for kind in choices}

    console.get(address("significant"))
    small = log_and_measure(LogEntry.Kind, 0, 40)
    log_and_measure(["player_made", "command_run"], 40, 1000)
    large = log_and_measure(["session_given"], 1000, 3000)
    assert {kind: large[kind][0] for kind in large} == {kind: small[kind][0] for kind in small}
    assert [kind for kind in small if large[kind][1] > 1.5 * small[kind][1] + 100] == []


def test_no_list_of_significant_events_works_harder_with_more_tournaments(console):
    def add_and_measure(first, last):
        NotableEvent.objects.bulk_create(
            NotableEvent(stream=f"room:{at}", version=version, type=type, at=at, amount=0)
            for at in range(first, last)
            for version, type in enumerate(["room_created", "room_started"], 1)
        )
        return cost(console, address("significant", kind="rooms"))

    small, large = add_and_measure(0, 40), add_and_measure(40, 1000)
    assert large[1] <= 1.5 * small[1] + 100


def test_the_last_page_of_a_long_list_costs_no_more_than_the_first(console, ann, search_window):
    search_window(30)
    zeros = dict.fromkeys(("bet", "staked", "net", "outcomes", "voided", "timed_out"), 0)
    zeros |= dict.fromkeys(("first_version", "last_version", "game_version"), 1)
    numbers = range(1000, 4000)
    Round.objects.bulk_create(
        Round(id=f"a-{n}", table="a", number=n, ended_at=n, **zeros) for n in numbers
    )
    Player.objects.bulk_create(Player(id=n, username=f"guest-{n}") for n in numbers)
    words = [NameWord(player_id=n, word=name_words.entries(n, "guest")[0]) for n in numbers]
    NameWord.objects.bulk_create(words)
    far_along = {
        address("rounds", until="2099-01-01T00:00"): "1100.a.1100",
        address("rounds", table="a"): "1100",
        address("players", q="guest"): words[-100].word,
    }
    for path, place in far_along.items():
        first, last = cost(console, path), cost(console, f"{path}&before={place}")
        assert last[0] == first[0]
        assert last[1] <= 1.5 * first[1], path


def test_a_full_table_costs_its_pages_no_more_queries_than_one_player(
    console, ann, play, stack, wait
):
    def measure(table, count):
        stack(" ".join(["AS"] * count + ["9H"] + ["KD"] * count + ["8C"]))
        for spot in range(1, count + 1):
            Gambler(table).bet(first_spot=spot)
        paths = [address("round", f"{table}-1"), address("table", table), address("rounds")]
        paths += [address(name) for name in ("index", "players", "tables", "significant")]
        while_open = [cost(console, path)[0] for path in paths]
        wait(16)
        return while_open, [cost(console, path)[0] for path in paths]

    play(ann, "win")  # A list with no rows makes fewer queries.
    assert measure("classic", 1) == measure("vegas", 7)
