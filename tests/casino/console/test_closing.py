"""Closing a table and retiring a game."""

import pytest

from casino.management.installation import SHIPPED_GAMES, install_defaults
from casino.proof.audit import audit
from casino.proof.rebuild import rebuild
from tables import models
from tables.reading import lobby
from tables.writing import operating
from tests.casino.console.conftest import CARDS
from tests.casino.console.pages import address, text
from tests.casino.console.test_actions import do, latest, refusal
from tests.casino.proof.everything import deal_until_a_decision
from tests.support.gambler import Gambler

pytestmark = pytest.mark.sqlite_only


def listed(client, what="tables", key="id"):
    return {each[key] for each in client.get(f"/api/v1/{what}").json()["results"]}


def assert_books_are_clean():
    assert audit(None, lambda *_: None).fault_count == 0
    rebuilt = rebuild([], lambda *_: None)
    assert (rebuilt.findings.fault_count, rebuilt.corrections.fault_count) == (0, 0)


def test_a_closed_table_returns_its_bets_and_leaves_the_lobby(console, client):
    ann = Gambler("vegas")
    ann.bet()
    do(console, "close-table", "vegas")
    assert latest(console).startswith("Table closed vegas Good cause")
    assert (ann.wallet_state.held, ann.view["closed"]) == (0, True)
    assert ann.refusal("bet", bets={1: 1000}) == "table_closed"
    assert "already closed" in refusal(console, "close-table", "vegas")
    assert "not paused" in refusal(console, "resume-table", "vegas")
    install_defaults()
    assert listed(client) == SHIPPED_GAMES.keys() - {"vegas"}
    french = client.get("/tables/vegas", follow=True, headers={"accept-language": "fr"})
    assert "Cette table est fermée" in french.text
    assert_books_are_clean()
    do(console, "reopen-table", "vegas")
    assert "vegas" in listed(client)
    assert ann.bet()["view"]["closed"] is False


def test_the_books_prove_a_round_that_ended_at_a_closed_table(wait, db):
    ann = Gambler()
    deal_until_a_decision(ann, wait)
    operating.set_game_retired("classic", True, None, "The season")
    wait(301)
    wait(301)
    assert ann.wallet_state.held == 0
    assert_books_are_clean()
    operating.set_game_retired("classic", False, None, "The season")
    ann.play_round()
    assert_books_are_clean()


def test_a_dealt_round_is_played_out_or_timed_out_after_its_game_retires(console, stack, wait):
    stack(CARDS["win"])
    present, absent, undealt, idle = Gambler("classic"), Gambler(), Gambler(), Gambler()
    wait(7200)
    present.deal()
    absent.deal()
    undealt.bet()
    do(console, "retire-game", "classic")
    assert latest(console).startswith("Game retired classic Good cause")
    assert undealt.wallet_state.held == 0
    present.play("stand")
    wait(301)
    for gambler, balance in [(present, 101_000), (absent, 101_000), (idle, 100_000)]:
        assert (gambler.wallet_state.balance, gambler.wallet_state.held) == (balance, 0)
        assert gambler.refusal("bet", bets={1: 1000}) == "table_closed"
    assert "classic-1" in text(console.get(address("rounds", game="classic")))
    do(console, "reinstate-game", "classic")
    for gambler in (present, absent, idle):
        gambler.bet()


def test_a_retired_game_is_offered_nowhere_but_stays_in_the_history(
    console, client, ann, play, odds
):
    round = play(ann, "win")
    do(console, "retire-game", "classic")
    install_defaults()
    assert "classic" not in listed(client) | listed(client, "games", "name")
    assert "no longer offered" in text(client.get("/games/classic"))
    assert "Rules: Vegas" in text(client.get("/games/"))
    assert "no longer offered" in client.post("/play", {"game": "classic"}).text
    seat = client.post("/play").url.removeprefix("/tables/")
    assert models.Table.objects.get(id=seat).game == "vegas"
    assert "valid choice" in refusal(console, "open-table", table="new", game="classic")
    client.cookies.clear()
    client.force_login(ann.player, "django.contrib.auth.backends.ModelBackend")
    assert "Classic, private" in text(client.get("/history"))
    for page in ("/", "/lobby", "/practice", f"/rounds/{round}", f"/tables/{ann.table}"):
        assert client.get(page).status_code == 200, page
    do(console, "table-game", "classic", game="vegas")
    assert lobby.listings()[0][1]["phase"] == "betting"


def test_the_last_game_stays_and_a_private_table_is_not_closed_alone(console, ann):
    for game in lobby.games()[1:]:
        operating.set_game_retired(game.name, True, None, "Too many")
    assert "last game" in refusal(console, "retire-game", "classic")
    assert "already retired" in refusal(console, "retire-game", "vegas")
    assert "private table" in refusal(console, "close-table", ann.table)
