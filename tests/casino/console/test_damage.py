"""Pages about rounds and players whose stored data has been damaged."""

import pytest

from casino.console import adjusting
from casino.console.tasks import store_chips_owed
from ledger.clock import today
from tables.writing import cashier
from tests.casino.console.pages import address, rows, spreadsheet, text
from tests.casino.proof.owner import Owner
from tests.support.gambler import Gambler
from tests.support.page_client import browser_of, downloaded, words

EVENTS = "UPDATE ledger_event SET payload ="
TABLE_LOST = f"UPDATE tables_table SET state = 'junk'; {EVENTS} 'junk' WHERE type = 'round_opened'"
DAMAGE = [
    (TABLE_LOST, "round", "Event 3 cannot be read: JSON is malformed"),
    ("DELETE FROM ledger_event WHERE type = 'stake_held'", "player", "Event 2 is missing"),
]
# These bring no statement that the others do not, so one database is enough.
MORE_DAMAGE = [
    ("DELETE FROM tables_round", "round", "Its row in tables_round is missing"),
    ("UPDATE tables_round SET first_version = 900", "round", "Chain fails"),
    (f"{EVENTS} substr(payload, 2) WHERE type = 'balance_adjusted'", "round", "Reading it"),
    (f"{EVENTS} '[1]' WHERE type = 'balance_adjusted'", "player", "Event 4 cannot be read"),
    (f"{EVENTS} 'junk' WHERE type = 'stake_held'", "player", "Event 2 cannot be read"),
    ("DELETE FROM ledger_event WHERE type = 'balance_adjusted'", "player", "4 is missing"),
    ("UPDATE ledger_wallet SET terms = 'junk'", "player", "terms cannot be read"),
    ("DELETE FROM ledger_wallet", "player", "Its row in ledger_wallet is missing"),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("damage", "page", "problem"),
    [*DAMAGE, *[pytest.param(*case, marks=pytest.mark.sqlite_only) for case in MORE_DAMAGE]],
)
def test_damage_is_named_and_every_list_still_opens(damage, page, problem, console, ann, play):
    round = play(ann, "win")
    cashier.adjust(ann.id, 500, None, "Goodwill", round)
    owner = Owner()
    for statement in damage.split("; "):
        owner.run(statement)
    pages = {"round": address("round", round), "player": address("player", ann.id)}
    shown = {name: text(console.get(path)) for name, path in pages.items()}
    assert problem in shown[page]
    assert '"amount":' in shown[page] or "Welcome chips" in shown[page] or "Chain" in problem
    lists = [address(name) for name in ("index", "rounds", "players", "significant")]
    lists += [address("tables") + "?show=all", address("player-statement", ann.id)]
    lists += [address(name) + "?q=ann" for name in ("players", "search")]
    lists += [f"{address('search')}?q={round}", address("table", ann.table)]
    for path in lists:
        assert console.get(path, follow=True).status_code == 200, path


def test_a_damaged_adjustment_stops_no_other_and_still_counts(console, boss, member, ann):
    cashier.adjust(ann.id, 999_900, boss.pk, "Prize", None)
    Owner().run(f"{EVENTS} 'junk' WHERE type = 'balance_adjusted'")
    member("Cashier")
    bob = Gambler()
    assert adjusting.adjust_or_ask(bob.id, 100, boss.pk, "Small", None).balance == 100_100
    assert adjusting.adjust_or_ask(bob.id, 1, boss.pk, "Over", None).state == "waiting"
    assert f"Event 2 of wallet:{ann.id} cannot be read" in text(console.get(address("index")))


def test_statements_name_a_damaged_event_and_show_the_rest(console, ann, go_to):
    go_to("06-01 12:00")
    Gambler()
    cashier.adjust(ann.id, 500, None, "Goodwill", None)
    go_to("06-02 12:00")
    ann.bet()
    Owner().run(f"{EVENTS} 'junk' WHERE type = 'balance_adjusted'")
    store_chips_owed()
    named = f"Event 2 of wallet:{ann.id} cannot be read"
    shown = text(console.get(address("statement", first=today())))
    assert named in shown
    assert "The wallets: 1,000 in balances" in shown
    assert named in spreadsheet(console.get(address("statement-csv", first=today())))[-1][0]
    own = browser_of(ann.player)
    for shown in (words(own.get("/statement")), downloaded(own.get("/statement.csv"))):
        assert "This entry is damaged" in shown
        assert "Welcome chips" in shown
    for path in ("/", "/lobby", "/history", "/account", f"/tables/{ann.table}"):
        assert own.get(path, follow=True).status_code == 200, path


@pytest.mark.parametrize("which", ["name = 'classic'", "true"])
def test_a_game_with_damaged_rules_is_named_and_the_rest_are_offered(which, console, ann, play):
    play(ann, "win")
    Owner().run(f"UPDATE tables_game SET rules = 'junk' WHERE {which}")
    assert rows(console.get(address("games")))[0].startswith("classic 1 damaged")
    assert "The rules of classic are damaged" in text(console.get(address("index")))
    for page in ("", "change/", "retire/"):
        shown = text(console.get(address("games") + f"classic/{page}", follow=True))
        assert "Its rules cannot be read" in shown
    own = browser_of(ann.player)
    for path in ("/", "/lobby", "/history", "/api/v1/me", f"/tables/{ann.table}"):
        assert own.get(path, follow=True).status_code == 200, path
    offered = [game["name"] for game in own.get("/api/v1/games").json()["results"]]
    assert ("classic" in offered, "vegas" in offered) == (False, which != "true")
    for refused in (own.get("/games/classic"), own.post("/play", {"game": "classic"})):
        assert "The rules of classic are damaged" in words(refused)
    assert own.post("/play").status_code == (503 if which == "true" else 302)


@pytest.mark.slow
def test_a_games_damaged_event_is_named_and_its_rounds_are_still_graded(console, ann, play):
    play(ann, "win")
    Owner().run(f"{EVENTS} 'junk' WHERE stream = 'game:classic'")
    assert "Version 1 of classic cannot be read" in text(console.get(address("returns")))
    assert browser_of(ann.player).get("/history/coach").status_code == 200


def test_what_never_existed_is_still_not_found(console, ann, play):
    play(ann, "win")
    for round in (f"{ann.table}-0", f"{ann.table}-3", f"{ann.table}-{'9' * 30}", "no-1", "no"):
        assert console.get(address("round", round)).status_code == 404
    for player in (999, "ann", "9" * 30):
        assert console.get(address("player", player)).status_code == 404
