import json

import pytest
from django.test import Client

from casino.management.installation import SHIPPED_GAMES
from ledger.models import Event
from tables import models
from tables.reading import access, lobby
from tables.writing import operating, players, writer
from tests.support.gambler import Gambler
from tests.support.rest import post_command

pytestmark = pytest.mark.django_db
BACKEND = "django.contrib.auth.backends.ModelBackend"


def client_of(gambler, **headers):
    return Client(
        headers={"Authorization": f"Token {players.issue_token(gambler.player)}"} | headers
    )


def post(client, gambler, body, **options):
    return post_command(client, gambler.table, body, **options)


BET = {"id": "a", "version": 3, "type": "bet", "bets": {"1": 100}}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{", "truncated"),
        (b"", "truncated"),
        (b'{"id": "\xff"}', "UTF-8"),
        (b"[" * 3000, "object"),
        (b" " * 5000, "4096 bytes"),
        (BET | {"id": "a b"}, "$.id"),
        (BET | {"id": "a\n"}, "$.id"),
        (BET | {"version": "3"}, "$.version"),
        (BET | {"version": 10**30}, "$.version"),
        (BET | {"type": "void"}, "$.type"),
        (BET | {"type": "hit"}, "`bets`"),
        (BET | {"bets": None}, "`bets`"),
        (BET | {"bets": {"one": 100}}, "$.bets"),
        (BET | {"bets": {"1": 100.0}}, "$.bets"),
        (BET | {"client_seed": "a,b"}, "$.client_seed"),
        (BET | {"actor": 1}, "actor"),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_bad_input_names_its_cause_and_writes_nothing(body, cause):
    gambler, events = Gambler(), Event.objects.count()
    response = post(client_of(gambler), gambler, body)
    error = response.json()["error"]
    assert (response.status_code, error["code"]) == (400, "bad_input")
    assert cause in error["message"]
    assert Event.objects.count() == events


def test_a_body_with_a_byte_order_mark_works_like_a_clean_one():
    gambler = Gambler()
    body = b"\xef\xbb\xbf" + json.dumps(BET).encode() + b"\r\n"
    assert post(client_of(gambler), gambler, body).json()["view"]["you"]["held"] == 100


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Token nope"}])
@pytest.mark.parametrize("path", ["me", "me/limits", "rounds", "tables/classic"])
def test_a_stranger_is_asked_to_sign_in(path, headers):
    response = Client(headers=headers).get(f"/api/v1/{path}")
    assert (response.status_code, response.json()["error"]["code"]) == (401, "not_signed_in")


def test_a_cookie_with_a_nul_is_no_session():
    assert Client().get("/api/v1/me", HTTP_COOKIE=r'sessionid="abcdefgh\000"').status_code == 401


def test_changes_of_limits_are_rate_limited_like_commands(settings, no_refills):
    settings.COMMAND_RATE = 1
    client, path = client_of(Gambler()), "/api/v1/me/limits"
    replies = [client.put(path, {"daily_loss": 99 - n}, "application/json") for n in range(30)]
    assert {reply.status_code for reply in replies} == {200, 429}


def test_a_session_needs_its_csrf_token():
    gambler, client = Gambler(), Client(enforce_csrf_checks=True)
    client.force_login(gambler.player, BACKEND)
    assert post(client, gambler, BET).json()["error"]["code"] == "forbidden"
    client.cookies["csrftoken"] = token = "x" * 32
    assert post(client, gambler, BET, headers={"X-CSRFToken": token}).status_code == 200


def test_a_player_has_one_private_table_for_each_game_and_no_one_else_sees_it():
    owner = Gambler()
    opened = client_of(owner).post("/api/v1/tables", {"game": " Classic"}, "application/json")
    assert opened.json()["table"] == owner.table
    assert client_of(Gambler()).get(f"/api/v1/tables/{owner.table}").status_code == 404
    unknown = client_of(owner).post("/api/v1/tables", {"game": "poker"}, "application/json")
    assert "classic, vegas, europeen" in unknown.json()["error"]["message"]


def test_a_private_round_is_open_to_its_player_to_staff_and_by_its_share_link(console_client):
    owner = Gambler()
    row = models.Round.objects.get(id=owner.play_round())
    path = f"/api/v1/rounds/{row.id}"
    assert client_of(owner).get(path).json()["status"] == "settled"
    assert console_client().get(path).status_code == 200
    assert client_of(Gambler()).get(path).status_code == 404
    key = access.share(row, owner.id)
    statuses = [Client().get(path, {"key": each}).status_code for each in ("", "é", key)]
    assert statuses == [404, 404, 200]


def pages(client, path):
    while path:
        page = client.get(path).json()
        yield from page["results"]
        path = page["next"]


def test_history_is_newest_first_and_pages_through_rounds_that_ended_together(stack, history_page):
    history_page(1)
    stack("AS 9H KD 8C")
    gambler = Gambler()
    first, deals = gambler.play_round(), []
    for gambler.table in ("classic", "vegas"):
        gambler.bet()
        deals.append(gambler.request("deal"))
    writer.submit(deals)
    listed = list(pages(client_of(gambler), "/api/v1/rounds"))
    assert [each["id"] for each in listed] == ["vegas-1", "classic-1", first]
    assert (listed[0]["net"], listed[0]["outcomes"]) == (1500, ["blackjack"])


def test_the_lobby_lists_shared_tables_with_their_free_spots(client):
    more = {f"more-{number}": 7 for number in range(lobby.PAGE)}
    for table in more:
        operating.open_table(table, "classic", None, "test")
    Gambler()
    Gambler("vegas").bet(100, 100)
    free = {each["id"]: len(each["free_spots"]) for each in pages(client, "/api/v1/tables")}
    assert free == dict.fromkeys(SHIPPED_GAMES, 7) | {"vegas": 5} | more


def test_limits_are_answered_with_those_in_force_and_those_pending():
    client = client_of(Gambler())
    for value in (5000, 9000):
        limits = client.put("/api/v1/me/limits", {"daily_stake": value}, "application/json").json()
    assert (limits["daily_stake"], limits["daily_loss"]) == (5000, None)
    assert [each["value"] for each in limits["pending"]] == [9000]


def test_commands_past_the_rate_are_refused(settings, no_refills):
    settings.COMMAND_RATE = 1
    gambler = Gambler()
    client = client_of(gambler)
    replies = [post(client, gambler, BET) for _ in range(30)]
    assert replies[0].status_code == 200
    limited = next(reply.json() for reply in replies if reply.status_code == 429)
    assert (limited["id"], limited["error"]["code"]) == ("a", "rate_limited")


def test_a_refusal_is_in_the_callers_language():
    gambler = Gambler()
    deal = {"id": "a", "version": 3, "type": "deal"}
    english = post(client_of(gambler), gambler, deal).json()["error"]
    french = post(client_of(gambler, **{"Accept-Language": "fr"}), gambler, deal).json()["error"]
    assert english["message"] == "Place a bet first." != french["message"]


def test_an_unknown_address_or_method_gets_the_one_error_shape():
    client = client_of(Gambler())
    assert client.post("/api/v1/nowhere").json()["error"]["code"] == "not_found"
    assert client.delete("/api/v1/me").json()["error"]["code"] == "bad_input"
