import json
import re
from datetime import datetime

import pytest
from django.apps import apps
from django.core.management import call_command
from django.test import Client

from casino.accounts.records import personal_data
from ledger.models import Event, Player
from tables import models
from tables.reading import access
from tables.writing import cashier, players, protection
from tests.support.gambler import Gambler
from tests.support.page_client import PASSWORD, browser_of, downloaded, sign_in, sign_up, who, words

pytestmark = pytest.mark.sqlite_only

CLOSE = {"password": PASSWORD, "confirm": "on"}


def whole_database():
    return str([list(model.objects.values_list()) for model in apps.get_models()]).lower()


def api_status(token):
    return Client().get("/api/v1/me", headers={"Authorization": f"Token {token}"}).status_code


@pytest.mark.slow
def test_a_token_is_shown_once_kept_hashed_and_can_be_revoked(hers):
    page = hers.post("/account", {"label": "My bot"})
    [token] = re.findall(r'value="([0-9a-f]{40})"', page.text)
    assert "no-store" in page["Cache-Control"]
    assert api_status(token) == 200
    assert token not in hers.get("/account").text + whole_database()
    hers.post(f"/account/tokens/{models.ApiToken.objects.get().pk}/revoke")
    assert api_status(token) == 401


def test_nobody_revokes_anothers_token(alice, guest):
    token = players.issue_token(alice.player)
    number = models.ApiToken.objects.get().pk
    assert guest.post(f"/account/tokens/{number}/revoke").status_code == 404
    assert api_status(token) == 200


@pytest.mark.postgresql_too
def test_revoking_a_token_that_is_already_gone_is_no_error(hers):
    for number in (1, 10**30):
        assert "is revoked" in words(hers.post(f"/account/tokens/{number}/revoke", follow=True))


def test_a_player_has_twenty_tokens_at_most(alice, hers):
    for _ in range(20):
        players.issue_token(alice.player)
    assert "Revoke one first" in words(hers.post("/account", {"label": "One more"}))
    assert models.ApiToken.objects.count() == 20


def test_the_top_up_is_offered_when_it_is_due_and_once_an_hour(alice, hers, wait):
    assert "/account/top-up" not in hers.get("/lobby").text
    assert "still have enough" in words(hers.post("/account/top-up", follow=True))
    cashier.adjust(alice.id, -99_950, None, "Test", None)
    assert "/account/top-up" in hers.get("/lobby").text
    hers.post("/account/top-up")
    assert alice.wallet_state.balance == 100_000
    cashier.adjust(alice.id, -100_000, None, "Test", None)
    assert "next top-up is ready on" in words(hers.get("/account"))
    wait(3601)
    assert "/account/top-up" in hers.get("/account").text


def test_a_players_data_is_whole_and_is_theirs_alone(alice, hers, monkeypatch):
    monkeypatch.setattr(personal_data, "_ROWS_IN_A_PIECE", 2)
    played = [alice.play_round() for _ in range(3)]
    Gambler(name="Bob").play_round()
    players.issue_token(alice.player, "My bot")
    text = downloaded(hers.get("/account/data"))
    data = json.loads(text)
    assert (data["account"]["name"], data["account"]["email"]) == ("Alice", "alice@example.org")
    assert [token["label"] for token in data["account"]["tokens"]] == ["My bot"]
    assert [each["id"] for each in data["rounds"]] == played[::-1]
    assert [event["version"] for event in data["wallet_events"]] == [1, 2, 3, 4, 5, 6, 7]
    assert data["wallet_events"][-1]["balance"] == alice.wallet_state.balance
    assert alice.player.password not in text


def test_every_time_in_a_players_data_is_readable(hers):
    hers.post("/account/limits", {"daily_loss": "10"})
    hers.post("/account/break", {"days": 7, "confirm": "on"})
    *_, limit, rest = json.loads(downloaded(hers.get("/account/data")))["wallet_events"]
    began, until = map(datetime.fromisoformat, (limit["effective_at"], rest["until"]))
    assert (until - began).days == 7


def test_closing_erases_the_name_everywhere_and_leaves_the_ledger(alice, hers):
    access.share(models.Round.objects.get(id=alice.play_round()), alice.id)
    token, elsewhere = players.issue_token(alice.player, "Alice’s bot"), browser_of(alice.player)
    sign_in(Client(), "ALICE", "wrong")
    sign_in(Client(), "alice@example.org", "wrong")
    ledger = list(Event.objects.order_by("stream", "version").values_list("payload"))

    assert "account is closed" in words(hers.post("/account/close", CLOSE, follow=True))

    assert "alice" not in whole_database()
    assert not Player.objects.get(pk=alice.id).is_active
    assert not models.ShareLink.objects.exists()
    assert not elsewhere.session.exists(elsewhere.cookies["sessionid"].value)
    assert (api_status(token), who(hers).is_anonymous) == (401, True)
    assert list(Event.objects.order_by("stream", "version").values_list("payload")) == [
        *ledger,
        (f'{{"actor":{alice.id}}}',),
    ]
    call_command("audit", verbosity=0)


def test_a_guest_closes_without_a_password_and_frees_the_name(db, client):
    client.post("/tables/classic/join", {"username": "Zoé"})
    client.post("/account/close", {"confirm": "on"})
    assert "zoe" not in whole_database()
    assert sign_up(client, "Zoé").status_code == 302


def test_closing_is_refused_without_the_password_with_chips_held_and_to_staff(alice, hers):
    assert "not your password" in words(hers.post("/account/close", CLOSE | {"password": "no"}))
    assert "required" in words(hers.post("/account/close", {"password": PASSWORD}))
    alice.bet()
    assert "chips on a table" in words(hers.post("/account/close", CLOSE))
    alice.play("bet", bets={})
    Player.objects.update(is_staff=True)
    assert hers.post("/account/close", CLOSE).status_code == 403
    assert who(hers).username == "Alice"


def test_a_suspended_player_cannot_close_their_account(alice, hers):
    protection.set_suspended(alice.id, True, None, "Under review")
    assert "while it is suspended" in words(hers.post("/account/close", CLOSE))
    assert Player.objects.get(pk=alice.id).is_active
