"""Whoever stole an account loses its API tokens along with its password."""

from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client

from casino.console.access import staff
from ledger.models import Player
from tables.live.credentials import Credential, revoked
from tables.writing import players
from tests.casino.accounts.test_passwords import NEW, reset_link
from tests.support.page_client import PASSWORD, words

pytestmark = pytest.mark.sqlite_only


def works(token):
    """For requests and for sockets that are open, which must agree."""
    answered = Client().get("/api/v1/me", HTTP_AUTHORIZATION=f"Token {token}").status_code == 200
    assert answered != bool(revoked([Credential(0, players.token_digest(token))]))
    return answered


def test_a_reset_revokes_that_players_tokens_and_says_so(alice, client, mailoutbox):
    stolen, unrelated = players.issue_token(alice.player), players.issue_token(players.enrol())
    page = client.get(reset_link(client, mailoutbox)).url
    assert "API tokens" in words(client.get(page))
    assert works(stolen)
    assert "API tokens are revoked" in words(client.post(page, NEW, follow=True))
    assert (works(stolen), works(unrelated)) == (False, True)


@pytest.mark.parametrize("asked", [{}, {"revoke_tokens": "on"}])
def test_a_change_revokes_them_if_asked(alice, hers, asked):
    token = players.issue_token(alice.player)
    hers.post("/account/password", NEW | asked | {"password": "wrong"})
    assert works(token)
    page = hers.post("/account/password", NEW | asked | {"password": PASSWORD}, follow=True)
    assert "API tokens are revoked" in words(page) if asked else "still work" in words(page)
    assert works(token) == (not asked)


@pytest.mark.parametrize("asked", [{}, {"revoke_tokens": "on"}])
def test_so_does_a_change_in_the_console(console_client, asked):
    boss, password = staff.create_or_reset("boss")
    token = players.issue_token(boss)
    fields = NEW | asked | {"old_password": password}
    assert console_client(boss).post("/admin/password/", fields).status_code == 302
    assert works(token) == (not asked)


def test_both_resets_of_staff_revoke_them(db):
    boss, pit = Player.objects.create_superuser("boss"), Player.objects.create_superuser("pit")
    tokens = [players.issue_token(member) for member in (boss, pit)]
    staff.reset(pit.pk, boss, "Lost phone")
    assert list(map(works, tokens)) == [True, False]
    staff.create_or_reset("boss")
    assert not works(tokens[0])


def test_djangos_own_command_revokes_them(alice, monkeypatch):
    token = players.issue_token(alice.player)
    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW["new_password1"])
    call_command("changepassword", "Alice", stdout=StringIO())
    assert not works(token)
