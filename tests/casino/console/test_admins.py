"""The models' admins: their search, their filters, and what they refuse."""

import re
from pathlib import Path

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from casino.accounts.access import closing, names
from casino.accounts.models import NameWord
from casino.console.admin import rounds
from casino.console.site import site
from ledger.models import Player
from tables.models import Round
from tables.writing import operating, players
from tests.casino.console.pages import address, every_page, rows, text
from tests.support import console_tour
from tests.support.gambler import Gambler

pytestmark = pytest.mark.sqlite_only


def found(console, typed):
    """The names that the list of players finds. The search box must find the same."""
    listed = {player.username for player in every_page(console, address("players"), q=typed)[0]}
    box = console.get(address("search"), {"q": typed}, follow=True).context
    assert listed == (
        {box["player"].username} if "player" in box else {m.name for m in box["matches"]}
    )
    return listed


def test_the_admins_pass_djangos_checks():
    assert site.check(None) == []


def test_any_word_of_a_name_is_found_whatever_its_accents_or_case(console):
    for name in ("Hélène Dupont", "Jean-Paul DUPONT", "Søren Groß", "Ирина Ёлкина", "Dupont"):
        players.enrol("player", name=name)
    expected = {
        "helene": {"Hélène Dupont"},
        "HÉL": {"Hélène Dupont"},
        "dupont": {"Hélène Dupont", "Jean-Paul DUPONT", "Dupont"},
        "dupont paul": {"Jean-Paul DUPONT"},
        "soren gross": {"Søren Groß"},
        "елкина": {"Ирина Ёлкина"},
        "pont": set(),
        "%": set(),
    }
    assert {typed: found(console, typed) for typed in expected} == expected


def test_a_name_is_forgotten_when_it_changes_or_its_account_closes(console):
    player = players.enrol("player", name="Hélène Dupont")
    names.give(player, "Hélène Martin")
    assert (found(console, "dupont"), found(console, "martin")) == (set(), {"Hélène Martin"})
    closing.close(player)
    kept = NameWord.objects.filter(player=player).values_list("word", flat=True)
    words = {bytes.fromhex(each).partition(b"\0")[0].decode() for each in kept}
    assert words == set(player.username.split("-"))


def test_a_long_list_of_matches_is_paged(console, search_window):
    wanted = [players.enrol("player", name=f"Martin {number}") for number in range(30)]
    for window in (7, 2000):
        search_window(window)
        assert every_page(console, address("players"), q="martin")[0] == wanted


@pytest.mark.parametrize(
    ("cards", "move"), [("TS TS 9H TD 7D 9C", "stand"), ("AS AS AH KD KD 9C", "pass")]
)
def test_a_players_timed_out_rounds_are_their_own(cards, move, console, stack, wait):
    stack(cards)
    prompt, absent = Gambler("classic", name="prompt"), Gambler("classic", name="absent")
    prompt.bet()
    absent.bet(first_spot=2)
    prompt.play("deal")
    absent.play("deal")
    prompt.play(move)
    wait(31)
    counts = {
        name: len(rows(console.get(address("rounds", player=name, timed_out="on"))))
        for name in ("", "prompt", "absent")
    }
    assert counts == {"": 1, "prompt": 0, "absent": 1}
    assert "timed out" not in rows(console.get(address("rounds", player="prompt")))[0]


def test_a_pause_of_the_casino_shows_on_the_tables_pages(console, ann):
    paths = [address("tables"), address("table", "classic"), address("table", ann.table)]
    for paused in (True, False):
        operating.set_casino_paused(paused, None, "Test")
        for path in paths:
            assert ("The casino is paused" in text(console.get(path))) == paused


def test_a_reports_day_leads_to_the_rounds_that_it_counted(console, ann, play):
    robot = Gambler()
    Player.objects.filter(id=robot.id).update(is_bot=True)
    for crowd, round in {"people": play(ann, "win"), "bots": play(robot, "win")}.items():
        report = console.get(address("reports", crowd=crowd)).text
        link = re.search(r'href="(/admin/rounds/\?[^"]+)"', report)[1].replace("&amp;", "&")
        assert [row.split()[0] for row in rows(console.get(link))] == [round]


def test_each_list_has_its_own_search_and_filters(console, ann, play, member):
    round, _ = play(ann, "win"), play(ann, "win")
    member("Cashier", name="Inès")
    expected = {
        address("rounds", q=f" {round.upper()}"): [round],
        address("players", q=f"#{ann.id}"): ["ann"],
        address("tables", q="veg"): ["vegas"],
        address("tables", q=ann.table): [ann.table],
        address("games", q="VEG"): ["vegas"],
        address("staff", q="ines"): ["Inès"],
        address("staff", role="Administrator"): ["boss"],
    }
    listed = {path: [row.split()[0] for row in rows(console.get(path))] for path in expected}
    assert listed == expected


def test_a_list_ignores_lookups_that_it_does_not_offer(console, boss):
    assert len(rows(console.get(address("staff", password__startswith="no such hash")))) == 1


def test_no_list_counts_its_rows(console, ann, play):
    play(ann, "win")
    with CaptureQueriesContext(connection) as queries:
        for name in ("rounds", "players", "tables", "games", "audits", "staff"):
            assert console.get(address(name, _facets="1", all="", p="9", o="2")).status_code == 200
    assert not [query for query in queries if re.search(r"COUNT\(|OFFSET", query["sql"])]


def test_not_even_an_administrator_edits_or_deletes_a_row(console, ann):
    for path in (address("player", ann.id), address("table", "classic"), address("game", "vegas")):
        assert console.post(path, {"username": "other"}).status_code == 403
        assert console.post(f"{path}delete/", {"post": "yes"}).status_code == 404
    console.post(address("players"), {"action": "delete_selected", "_selected_action": ann.id})
    assert Player.objects.get(id=ann.id).username == "ann"


@pytest.mark.postgresql_too
def test_a_row_is_found_by_its_exact_name_and_a_bad_name_is_not_found(console):
    operating.open_table("vip_25", "vegas", None, "Test")
    assert f'href="{address("table", "vip_25")}"' in console.get(address("tables")).text
    assert address("pause-table", "vip_25") in console.get(address("table", "vip_25")).text
    for path in ("players/x/", f"players/{'9' * 30}/adjust/", "tables/a%00/pause/", "games/none/"):
        assert console.get(f"/admin/{path}").status_code == 404


def test_the_docs_example_adds_a_column_and_a_filter(console, ann, play, monkeypatch):
    guide = (Path(console_tour.__file__).parents[2] / "docs/develop/extending.md").read_text()
    scope = dict(vars(rounds))
    example = re.search(r"```python\n(.*?)```", guide, re.S)[1].replace("..., ", "")
    exec(example, scope)
    added, admin = scope["RoundAdmin"], site.get_model_admin(Round)
    for name in ("list_display", "list_filter"):
        monkeypatch.setattr(admin, name, getattr(admin, name) + getattr(added, name))
    monkeypatch.setattr(type(admin), "first_bets", added.first_bets, raising=False)
    small, _ = play(ann, "win", 200), play(ann, "win", 900)
    [row] = rows(console.get(address("rounds", most_bet="2,50")))
    assert re.fullmatch(rf"{small} .* \+2.00 2.00", row)
