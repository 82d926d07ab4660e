from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.core.exceptions import ValidationError
from django.db.models import F
from django.test import Client

from casino.accounts.access import names
from casino.console.access import staff
from ledger.models import Player
from ledger.wallets.stream import read_wallet_state
from tables.writing import players
from tests.support.page_client import PASSWORD, WIN, gambler_in, sign_in, sign_up, who, words

pytestmark = pytest.mark.sqlite_only


def test_a_newcomer_signs_up_out_and_in(db, client):
    assert sign_up(client, "Émile", email="emile@example.org").url == "/lobby"
    player = who(client)
    assert (player.is_guest, player.email) == (False, "emile@example.org")
    assert read_wallet_state(player.pk).balance == 100_000
    client.post("/logout")
    assert who(client).is_anonymous
    sign_in(client, " éMILE ")
    assert who(client) == player


def test_a_guest_who_signs_up_keeps_chips_and_history_under_a_new_session(guest, stack):
    stack(WIN)
    gambler, old_key = gambler_in(guest), guest.session.session_key
    played = gambler.play_round()
    sign_up(guest)
    assert (who(guest).pk, who(guest).username) == (gambler.id, "Bob")
    assert gambler.wallet_state.balance == 101_000
    assert f"/rounds/{played}" in guest.get("/history").text
    assert not guest.session.exists(old_key)


def test_a_guest_may_keep_the_name_that_they_picked(db, client):
    client.post("/tables/classic/join", {"username": "Zoé"})
    assert 'value="Zoé"' in client.get("/signup").text
    assert sign_up(client, "Zoé").status_code == 302


def test_an_account_holder_cannot_be_signed_up_over(alice, hers):
    sign_up(hers, "Mallory", "another password 7")
    alice.player.refresh_from_db()
    assert alice.player.username == "Alice"
    assert alice.player.check_password(PASSWORD)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"password": "k3#z"}, "too short"),
        ({"password": "password123"}, "too common"),
        ({"password": "48151623429"}, "entirely numeric"),
        ({"name": "Bartholomew", "password": "bartholomew1"}, "too similar"),
        ({"password2": "something else"}, "didn’t match"),
        ({"email": "nobody"}, "valid email"),
    ],
)
def test_a_refused_sign_up_names_the_cause(db, client, fields, cause):
    assert cause in words(sign_up(client, **fields))
    assert not Player.objects.exists()


@pytest.mark.parametrize(
    "name",
    [
        *["ALICE", "A1ice", "AIice", "Àlice", "Ａｌｉｃｅ", "\u0410lice", "Аlісе", "b\u043eb"],
        *["Dealer", "admln", "guest-0123456789", "closed-0123456789", "B0ss"],
        *["<b>x</b>", "=1+1", "-x", "a\u202eb", "a\u200bb", "\u3164", "a\0", "", "x" * 33],
    ],
)
def test_a_misleading_name_is_refused(db, name):
    sign_up(Client(), "Alice")
    Player.objects.create_superuser("boss")
    assert "username" in sign_up(Client(), name).context["form"].errors
    assert Player.objects.count() == 2


@pytest.mark.parametrize("name", ["Jean-Luc", "bob_21", "Анна", "山田たろう", "J. R", "7"])
def test_an_ordinary_name_is_accepted(db, client, name):
    sign_up(client, name)
    assert who(client).username == name


def test_the_second_of_two_who_race_for_a_name_is_told_so(db):
    first, second = players.enrol(), players.enrol()
    names.give(first, "Zoé")
    with pytest.raises(ValidationError, match="is taken"):
        names.give(second, "ZOE")
    assert not Player.objects.named("ZOE").exists()


def test_a_guest_is_warned_before_their_chips_are_stranded(guest):
    for page in (guest.get("/login"), guest.get("/logout"), guest.post("/logout")):
        assert "your 1,000 chips and your history are lost" in words(page)
    assert who(guest).is_guest
    guest.post("/logout", {"confirm": "yes"})
    assert who(guest).is_anonymous


def test_signing_in_leads_back_only_to_this_site(alice):
    assert sign_in(Client(), path="/login?next=/history").url == "/history"
    assert sign_in(Client(), path="/login?next=https://example.org/").url == "/lobby"


def fail_five_times(path="/login", spellings=("Alice", "ALICE", " alice", "Ａlice", "aLiCe")):
    return [sign_in(Client(), name, "wrong", path).status_code for name in spellings]


def test_five_failures_lock_a_name_however_it_is_spelt(alice, client):
    assert fail_five_times() == [200, 200, 200, 200, 429]
    assert "locked for 15 minutes" in words(sign_in(client))
    assert who(client).is_anonymous


def test_a_stranger_locks_out_nobody_but_themselves(alice, client):
    fail_five_times()
    assert sign_in(Client(), HTTP_X_FORWARDED_FOR="192.0.2.7").status_code == 429
    sign_in(client, REMOTE_ADDR="192.0.2.7")
    assert who(client) == alice.player


def test_a_lock_out_ends_however_often_it_is_tried(alice, client):
    def pass_minutes(minutes):
        AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))

    fail_five_times()
    pass_minutes(14)
    assert fail_five_times() == [429] * 5
    pass_minutes(2)
    assert sign_in(client).status_code == 302


def test_the_console_is_locked_too_until_the_operator_is_reset(db):
    _, password = staff.create_or_reset("Boss")
    fail_five_times("/admin/login/", ["Boss", "BOSS", "boss", "bOss", "boSS"])
    assert sign_in(Client(), "Boss", password, "/admin/login/").status_code == 429
    _, password = staff.create_or_reset("boss")
    assert sign_in(Client(), "Boss", password, "/admin/login/").status_code == 302


def test_a_password_typed_as_a_name_is_neither_kept_nor_logged(db, client, caplog):
    sign_in(client, "swordfish", "marlinspike")
    kept = f"{list(AccessAttempt.objects.values())} {caplog.text}"
    assert AccessAttempt.objects.count() == 1
    assert "swordfish" not in kept
    assert "marlinspike" not in kept


def test_one_address_cannot_try_name_after_name(db, settings):
    settings.ATTEMPT_RATES = settings.ATTEMPT_RATES | {"sign_in": 2}
    assert fail_five_times(spellings=["a", "b", "c"]) == [200, 200, 429]
