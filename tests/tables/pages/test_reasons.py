"""Operators' reasons, on the players' pages."""

import html

import pytest
from django.test import Client

from tables.writing import operating, protection
from tests.support.gambler import Gambler

pytestmark = pytest.mark.sqlite_only

REASON = '<b>Dealer</b> 100% "ill"'


@pytest.fixture
def ann(db, client):
    gambler = Gambler("classic", name="ann")
    client.force_login(gambler.player, "django.contrib.auth.backends.ModelBackend")
    return gambler


def shows(client, path, sentence=REASON, **options):
    page = client.get(path, **options)
    assert page.status_code == 200
    assert "<b>Dealer" not in page.text
    return sentence in html.unescape(page.text)


def at_table(client):
    return client.get("/tables/classic/reasons").json()


@pytest.mark.parametrize("whose", ["the", "the casino’s"])
def test_a_pause_shows_its_reason_while_it_lasts(whose, ann, client):
    def pause(paused, reason):
        if whose == "the":
            return operating.set_table_paused("classic", paused, None, reason)
        return operating.set_casino_paused(paused, None, reason)

    pause(True, REASON)
    assert at_table(client) == [f"Reason for {whose} pause: “{REASON}”"]
    assert shows(client, "/lobby")
    assert shows(client, "/lobby", f": «\xa0{REASON}\xa0»", headers={"Accept-Language": "fr"})
    pause(False, REASON)
    assert at_table(client) == []
    assert not shows(client, "/lobby")


def test_a_void_shows_its_reason_until_the_next_round_ends(ann, client, wait):
    ann.bet()
    operating.void_round("classic", 1, None, REASON)
    assert at_table(client) == [f"Reason for the void: “{REASON}”"]
    assert shows(client, "/rounds/classic-1", f"Reason for the void: “{REASON}”")
    wait(10)
    ann.play_round()
    assert at_table(client) == []


def test_a_limit_shows_the_reason_for_the_one_in_force(ann, client, wait):
    protection.set_limits(ann.id, {"daily_stake": 0}, "operator", None, REASON)
    protection.set_limits(ann.id, {"daily_stake": 5000}, "operator", None, "Looser")
    assert at_table(client) == [f"Reason for the casino’s limit: “{REASON}”"]
    assert shows(client, "/lobby")
    wait(48 * 3600)
    assert at_table(client) == []
    assert shows(client, "/account/limits", "“Looser”")
    assert not shows(client, "/account/limits")


def test_a_suspension_shows_its_reason_to_that_player_alone(ann, client):
    protection.set_suspended(ann.id, True, None, REASON)
    assert at_table(client) == [f"Reason for the suspension: “{REASON}”"]
    assert shows(client, "/lobby")
    assert shows(client, "/account/limits")
    other = Client()
    other.force_login(Gambler().player, "django.contrib.auth.backends.ModelBackend")
    assert at_table(other) == []
