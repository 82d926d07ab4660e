import pytest
from django.test import Client

from ledger.models import Player
from ledger.wallets.stream import read_wallet_state
from tables import models
from tests.support.page_client import sign_up, who, words

pytestmark = pytest.mark.sqlite_only


def test_play_now_seats_a_newcomer_as_a_guest_at_a_private_classic_table(db, client):
    table = models.Table.objects.get(id=client.post("/play").url.removeprefix("/tables/"))
    assert (table.game, table.owner_id) == ("classic", who(client).pk)
    assert who(client).is_guest
    assert read_wallet_state(table.owner_id).balance == 100_000


def test_playing_again_keeps_the_same_guest(guest):
    first = who(guest)
    assert guest.post("/play", {"game": " Vegas "}).url == f"/tables/p{first.pk}g2"
    assert Player.objects.count() == 1


@pytest.mark.postgresql_too
@pytest.mark.parametrize("game", ["roulette", "\0", "x" * 500])
def test_an_unknown_game_makes_no_guest(db, client, game):
    assert client.post("/play", {"game": game}).status_code == 404
    assert not Player.objects.exists()


def test_following_a_link_makes_no_guest(db, client):
    assert client.get("/play").url == "/"
    assert client.get("/tables/classic/join").status_code == 200
    assert not Player.objects.exists()


def test_a_guest_who_follows_a_tables_link_picks_a_name(db, client):
    assert client.post("/tables/vegas/join", {"username": " Jean   Luc "}).url == "/tables/vegas"
    assert (who(client).username, who(client).is_guest) == ("Jean Luc", True)
    assert client.get("/tables/classic/join").url == "/tables/classic"


def test_a_nameless_guest_keeps_their_chips_when_they_pick_a_name(guest):
    before = who(guest).pk
    guest.post("/tables/classic/join", {"username": "Zoé"})
    assert (who(guest).pk, who(guest).username) == (before, "Zoé")


def test_a_taken_name_makes_no_guest(alice, client):
    assert "is taken" in words(client.post("/tables/classic/join", {"username": "alice"}))
    assert Player.objects.count() == 1


def test_nobody_joins_a_private_table(alice, client):
    assert client.get(f"/tables/{alice.table}/join").status_code == 404


@pytest.mark.parametrize(
    ("action", "arrive"),
    [
        ("guest", lambda client, name: client.post("/play")),
        ("guest", lambda client, name: client.post("/tables/vegas/join", {"username": name})),
        ("sign_up", sign_up),
    ],
)
def test_one_address_makes_only_so_many_players(db, settings, action, arrive):
    settings.ATTEMPT_RATES = settings.ATTEMPT_RATES | {action: 2}
    # The proxy's header is the visitor's own word, and one subscriber has a whole /64.
    replies = [
        arrive(Client(REMOTE_ADDR=f"2001:db8::{n}", HTTP_X_FORWARDED_FOR=f"192.0.2.{n}"), f"P{n}")
        for n in (2, 3, 4)
    ]
    assert [reply.status_code for reply in replies] == [302, 302, 429]
    assert "ten minutes" in words(replies[-1])
    assert Player.objects.count() == 2
    assert arrive(Client(REMOTE_ADDR="192.0.2.9"), "Neighbour").status_code == 302


@pytest.mark.parametrize("answer", [{"username": "Zoé"}, {"skip": "yes"}])
def test_a_nameless_guest_who_opens_a_friends_link_is_asked_once(guest, answer):
    assert guest.get("/tables/vegas").url == "/tables/vegas/join"
    assert guest.post("/tables/vegas/join", answer).url == "/tables/vegas"
    assert guest.get("/tables/vegas").status_code == 200
    assert guest.get("/tables/classic/join").url == "/tables/classic"


def test_a_guest_can_rename(alice, hers, guest):
    assert "/account/name" in guest.get("/account").text
    assert "is taken" in words(guest.post("/account/name", {"username": "alice"}))
    for name in ("Zoé", "ZOÉ", "Chloé"):
        guest.post("/account/name", {"username": name})
        assert who(guest).username == name
    assert sign_up(Client(), "Zoé").status_code == 302
    hers.post("/account/name", {"username": "Alicia"})
    assert who(hers).username == "Alice"
