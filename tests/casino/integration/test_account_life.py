"""A product lists its players, fits their names, signs them out and starts their breaks."""

import json

import pytest
from django.test import Client

from casino.console.models import LogEntry
from casino.console.queries.significant import newest_events
from casino.integration import players
from casino.integration.api import players as endpoints
from ledger import clock
from tables.writing.players import issue_token
from tests.casino.accounts.test_stolen_tokens import works
from tests.casino.integration.floor.conftest import Shop
from tests.support.gambler import Gambler
from tests.support.page_client import who


@pytest.fixture
def shop(db, settings):
    settings.KEY_RATE = 10**6
    return Shop()


def call(shop, method, path, **sent):
    text = json.dumps(sent)
    return shop.client.generic(method, f"/api/v1/operator/players/{path}", text).json()


def fitted(shop, id, name):
    return call(shop, "PUT", id, name=name, fit_name=True)["name"]


def test_the_list_pages_through_a_products_own_open_players(shop, monkeypatch):
    monkeypatch.setattr(endpoints, "PAGE", 2)
    Gambler()
    for id in "edcba":
        players.make(id)
    call(shop, "POST", "b/transfers", id="t1", amount=700)
    call(shop, "DELETE", "d")
    listed = shop.every("players")
    assert listed == [shop.get(f"players/{id}") for id in "ecba"]
    assert [each["balance"] for each in listed] == [0, 0, 700, 0]
    assert shop.get("players", cursor="7")["error"]["code"] == "bad_input"


@pytest.mark.parametrize(
    ("sent", "given"),
    [
        ("bob#1234", "bob 1234"),
        ("Zoë 🎲", "Zoë"),
        ("🎲️ @@ O’Neil\0", "O'Neil"),
        ("Ann Жук", "Ann"),
        ("प्रिया!", "प्रिया"),
        ("Dealer", "Dealer 2"),
        ("x" * 200, "x" * 32),
    ],
)
def test_a_name_is_fitted(shop, sent, given):
    assert fitted(shop, "u1", sent) == fitted(shop, "u1", sent) == given


def test_a_name_with_nothing_to_keep_changes_nothing(shop):
    assert fitted(shop, "u1", "🎲").startswith("player-")
    assert fitted(shop, "u1", "Ann") == fitted(shop, "u1", "🎲") == "Ann"


def test_fitted_names_are_unique_and_stay_when_a_better_one_is_freed(shop):
    given = [fitted(shop, f"u{n}", "Ann 🎲") for n in range(12)]
    assert (given[:2], len(set(given))) == (["Ann", "Ann 2"], 12)
    call(shop, "DELETE", "u0")
    assert [fitted(shop, f"u{n}", "Ann 🎲") for n in range(1, 12)] == given[1:]
    assert not LogEntry.objects.filter(kind="player_renamed").exists()


def test_signing_out_ends_browsers_tokens_and_links(shop):
    player, browser = players.make("u1"), Client()
    used, unused = call(shop, "POST", "u1/sessions"), call(shop, "POST", "u1/sessions", token=False)
    browser.post(used["launch_url"])
    assert who(browser) == player
    own_token = issue_token(player)  # Release 0.2.0 let an outside player make one.
    assert works(used["token"])
    assert works(own_token)
    for _ in ("once", "again"):
        assert call(shop, "DELETE", "u1/sessions")["id"] == player.pk
    assert who(browser).pk is None
    assert not works(used["token"])
    assert not works(own_token)
    assert Client().post(unused["launch_url"]).status_code == 410
    assert call(shop, "DELETE", "u2/sessions")["error"]["code"] == "not_found"


def test_a_break_only_grows_and_is_listed_as_the_keys(shop):
    players.make("u1")
    day, week = (clock.iso(clock.now() + days * clock.DAY) for days in (1, 7))
    ends = [call(shop, "PUT", "u1/break", until=until)["break_until"] for until in (day, day)]
    ends += [shop.put("players/u1/break", until=until)["break_until"] for until in (week, day)]
    assert ends == [day, day, week, week]
    assert [(row.actor, row.reason) for row in newest_events("protection").rows] == [
        (shop.key.pk, "as asked"),
        (shop.key.pk, "None given"),
    ]
    assert call(shop, "POST", "u1/transfers", id="t1", amount=1)["error"]["code"] == "excluded"


@pytest.mark.parametrize(
    "until", ["2001-01-01T00:00:00Z", "9999-12-31T23:59:59-12:00", "2099-01-01T00:00:00", None]
)
def test_a_break_needs_a_sensible_end(shop, until):
    players.make("u1")
    assert call(shop, "PUT", "u1/break", until=until)["error"]["code"] == "bad_input"
    assert shop.get("players/u1")["break_until"] is None
