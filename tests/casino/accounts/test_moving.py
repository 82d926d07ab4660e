"""A guest's link, which moves them to another browser."""

import logging
import re
import time

import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from casino.accounts.access import closing, guest_links
from casino.accounts.access.reset_tokens import ResetTokens
from casino.serving.logs import HideSecrets
from tables.writing import players, protection
from tests.support.page_client import form_token, sign_up, who, words


@pytest.fixture
def link(guest):
    return re.search(r'id="link" value="([^"]+)', guest.get("/account/move").text)[1]


def test_a_click_moves_the_guest_once_and_a_fetch_does_not(guest, link):
    player, phone = who(guest), Client()
    players.issue_token(player)
    page = phone.get(link)
    assert f"You will play as Guest {player.pk}" in words(page)
    assert (who(guest), who(phone).pk) == (player, None)
    assert link[-32:] not in str([each.get_decoded() for each in Session.objects.all()])

    for _ in ("a click", "its double"):
        assert phone.post(link, form_token(page)).url == "/lobby"
    assert (who(guest).pk, who(phone), player.tokens.count()) == (None, player, 0)
    assert Session.objects.count() == 1
    assert Client().post(link).status_code == 410
    assert phone.get(link).url == "/lobby"


def test_of_two_browsers_that_race_one_wins(guest):
    first, second = who(guest), who(guest)
    assert [guest_links.spend(first), guest_links.spend(second)] == [True, False]


def test_the_guests_own_browser_does_not_spend_it(guest, link):
    assert guest.post(link).url == "/lobby"
    assert Client().get(link).status_code == 200


def test_a_browser_that_holds_someone_else_is_warned_even_from_an_older_tab(guest, link, hers):
    player, other = who(guest), Client()
    other.post("/play")
    assert "1,000 chips and your history are lost" in words(other.post(link))
    assert "signs you in as another player" in words(hers.post(link))
    assert who(guest) == player
    other.post(link, {"replacing": who(other).pk})
    assert who(other) == player


@pytest.mark.sqlite_only
@pytest.mark.parametrize("since", ["an hour", "signing up", "closing"])
def test_a_link_ends(guest, link, since, time_machine):
    if since == "an hour":
        time_machine.move_to(time.time() + 3602)
    elif since == "signing up":
        sign_up(guest)
    else:
        closing.close(who(guest))
    assert Client().post(link).status_code == 410


def test_a_link_sets_no_password_and_is_not_logged(guest, link):
    token = link.rpartition("/")[2]
    assert not ResetTokens().check_token(who(guest), token)
    record = logging.makeLogRecord({"msg": f"Gone: {link}"})
    HideSecrets().filter(record)
    assert token[-32:] not in record.getMessage()


def test_a_break_follows_the_guest_to_the_new_browser(guest, link):
    protection.take_break(who(guest).pk, 10**12)
    (phone := Client()).post(link)
    phone.post("/logout", {"confirm": "yes"})
    assert phone.post("/play").status_code == 403


def test_an_account_has_no_such_link(hers, alice):
    alice.player.is_guest = False
    alice.player.save()
    assert hers.get("/account/move").url == "/account"
    assert Client().post(guest_links.path_for(alice.player)).status_code == 410
