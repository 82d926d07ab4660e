import json
import socket as tcp
from contextlib import ExitStack

import pytest
import requests
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tables.live.handshake import SOCKETS_PER_PLAYER
from tests.support.live import Client, has_event, hear
from tests.support.services import until

pytestmark = pytest.mark.postgresql_too


def test_a_hand_left_alone_is_stood_by_celery_and_its_absent_player_is_paid(site):
    site.run("game", "quick", "private_turn_seconds=2")
    site.stack("TS 9H TD 8C")
    player = site.client().sit("quick")
    with site.clock_stopped(), player.socket() as socket:
        hear(socket)
        socket.send(json.dumps(player.command("bet", bets={"1": 1000})))
        socket.send(json.dumps(player.command("deal")))
        hear(socket, has_event("hole_dealt"))
        site.skip(2)
        message = hear(socket, has_event("round_settled"))
    assert message["events"][0]["type"] == "hand_stood"
    assert message["events"][0]["automatic"]
    assert player.get("me")["balance"] == 101_000


def test_celery_closes_bets_passes_insurance_and_reshuffles(site):
    site.run(
        "game", "brisk", "bet_seconds=1", "turn_seconds=1", "penetration=0", "shuffle_seconds=1"
    )
    site.run("table", "brisk", "--game", "brisk")
    site.stack("TS AH TD 8C")
    player, automatic = site.client(), []
    player.look("brisk")
    with player.socket() as socket:
        player.send("bet", bets={"4": 100})
        while "shoe_shuffled" not in automatic:
            events = hear(socket).get("events", [])
            automatic += [event["type"] for event in events if event.get("automatic")]
    assert automatic == ["bets_closed", "insurance_passed", "hand_stood", "shoe_shuffled"]


def test_a_watcher_gets_every_event_in_order_with_a_view_of_their_own(site):
    site.stack("TS 9H TD 8C")
    player, watcher = site.client(), site.client()
    player.look("Vegas")
    with site.clock_stopped(), watcher.socket("VEGAS") as socket:
        first = hear(socket)
        assert list(first) == ["view"]
        player.send("bet", bets={"1": 1000})
        messages = [hear(socket)]
        for play in ("deal", "stand"):
            player.send(play)
            messages.append(hear(socket))
    versions = [event["version"] for message in messages for event in message["events"]]
    assert versions == list(range(first["view"]["version"] + 1, player.view["version"] + 1))
    assert messages[1]["view"]["spots"][0]["name"] == player.get("me")["name"]
    assert messages[1]["view"]["you"]["legal"] == []
    assert messages[2]["view"]["you"]["balance"] == 100_000


def test_a_change_made_by_another_process_reaches_the_socket(site):
    site.run("game", "changing")
    with site.client().sit("changing").socket() as socket:
        hear(socket)
        site.run("game", "changing", "decks=2")
        assert hear(socket, has_event("game_changed"))["view"]["shoe"] == [2] * 52


def test_a_bad_message_does_not_end_the_connection(site):
    player = site.client().sit()
    with player.socket() as socket:
        hear(socket)
        for text in ("{", b"\xff", "", "[]", '{"id": "x", "type": "fold"}', " " * 5000):
            socket.send(text)
        socket.send(json.dumps(player.command("bet", bets={"1": 100}, id="good")))
        replies = [hear(socket) for _ in range(7)]
    assert [reply["id"] for reply in replies] == [None, None, None, None, "x", None, "good"]
    assert {reply["error"]["code"] for reply in replies[:-1]} == {"bad_input"}
    assert replies[-1]["view"]["you"]["held"] == 100


def test_an_oversized_message_or_body_is_refused(site):
    player = site.client().sit()
    assert player.call("POST", "tables", "x" * 70_000).status_code == 413
    with player.socket() as socket:
        hear(socket)
        with pytest.raises(ConnectionClosed) as closed:  # noqa: PT012
            socket.send("x" * 70_000)
            hear(socket)
    assert closed.value.rcvd is None or closed.value.rcvd.code == 1009


def status_of_socket(client, table):
    try:
        with client.socket(table):
            return 101
    except InvalidStatus as refused:
        return refused.response.status_code


def test_a_socket_is_refused_to_strangers_and_past_the_limit(site):
    owner = site.client().sit()
    table = owner.view["table"]
    assert status_of_socket(Client(site.port, "wrong"), "classic") == 401
    assert status_of_socket(site.client(), table) == 404
    with ExitStack() as held:
        for _ in range(SOCKETS_PER_PLAYER):
            held.enter_context(owner.socket())
        assert status_of_socket(owner, table) == 429
    assert until(lambda: status_of_socket(owner, table) == 101)


def guest(site):
    """A browser's cookies, and a client that sends them from the site's own origin."""
    http = requests.Session()
    http.trust_env = False
    http.get(site.url)
    http.post(f"{site.url}/play", {"csrfmiddlewaretoken": http.cookies["csrftoken"]})
    client = Client(site.port, "")
    client.headers = {"Cookie": f"sessionid={http.cookies['sessionid']}", "Origin": site.url}
    return client


def test_a_cookie_opens_a_socket_only_from_the_sites_own_pages(site):
    client = guest(site)
    assert status_of_socket(client, "classic") == 101
    client.headers["Origin"] = "http://localhost:1"
    assert status_of_socket(client, "classic") == 401
    del client.headers["Origin"]
    assert status_of_socket(client, "classic") == 401


def test_signing_out_revoking_a_token_or_a_suspension_closes_the_socket(site):
    clients = signed_out, revoked, suspended = guest(site), site.client(), site.client()
    script = f"""
from django.contrib.sessions.models import Session
from tables.writing import protection
from tables.models import ApiToken
Session.objects.filter(pk="{signed_out.headers["Cookie"].partition("=")[2]}").delete()
ApiToken.objects.filter(player={revoked.get("me")["id"]}).delete()
protection.set_suspended({suspended.get("me")["id"]}, True, None, "test")
"""
    codes = []
    with ExitStack() as held:
        sockets = [held.enter_context(client.socket("a-la-lettre")) for client in clients]
        site.python(script)
        for socket in sockets:
            with pytest.raises(ConnectionClosed) as closed:
                hear(socket, lambda message: False)
            codes.append(closed.value.rcvd.code)
    assert codes == [4401, 4401, 4403]
    assert status_of_socket(suspended, "a-la-lettre") == 403


@pytest.mark.sqlite_only
def test_a_socket_that_is_never_read_delays_no_one_and_is_dropped(site):
    site.run("game", "busy", "bet_seconds=600")
    site.run("table", "busy", "--game", "busy")
    player, idle = site.client(), site.client()
    narrow = tcp.socket()
    narrow.setsockopt(tcp.SOL_SOCKET, tcp.SO_RCVBUF, 2048)
    # The kernel sizes the site's buffer by the segment, and on loopback would give it megabytes.
    narrow.setsockopt(tcp.IPPROTO_TCP, tcp.TCP_MAXSEG, 536)
    narrow.connect(("127.0.0.1", site.port))
    player.look("busy")
    with idle.socket("busy", sock=narrow, max_queue=1) as unread, player.socket() as socket:
        hear(socket)
        bets = {"1": 100, "2": 100, "3": 100}
        for _ in range(sent := 600):
            socket.send(json.dumps(player.command("bet", bets=bets, client_seed="s" * 64)))
            assert "error" not in hear(socket, lambda message: "id" in message)
        heard = []
        with pytest.raises(ConnectionClosed):
            hear(unread, heard.append)
    assert len(heard) < sent


def test_the_log_holds_no_token_seed_or_key(site):
    player = site.client().sit()
    site.stack("AS 9H KD 8C")
    seed = player.deal()["events"][-2]["seed"]
    keys = [path.read_text().strip() for path in (site.folder / "data").glob("*.key")]
    assert keys
    assert not [secret for secret in (player.token, seed, *keys) if secret in site.log]
    assert "Traceback" not in site.log


def test_a_refusal_names_the_limit_in_the_sockets_language(site):
    player = site.client().sit()
    player.headers["Accept-Language"] = "fr"
    player.call("PUT", "me/limits", {"daily_loss": 150})
    with player.socket() as socket:
        socket.send(json.dumps(player.command("bet", bets={"1": 200})))
        error = hear(socket, lambda message: "error" in message)["error"]
    assert (error["code"], error["reason"]) == ("limit_reached", "daily_loss")
    assert "de 1,50" in error["message"]


def test_a_rest_caller_who_is_remembered_is_still_checked(site):
    player = guest(site)
    player.headers |= {
        "Cookie": f"{player.headers['Cookie']}; csrftoken={'a' * 32}",
        "X-CSRFToken": "a" * 32,
        "Accept-Language": "fr",
    }
    path = f"tables/{player.sit().view['table']}/commands"

    def answer(**changed):
        options = {"json": player.command("deal"), "headers": player.headers | changed}
        return player.http.post(f"{site.url}/api/v1/{path}", **options)

    first, second = answer(), answer()
    assert (first.status_code, second.status_code) == (409, 409)
    assert first.json()["error"] == second.json()["error"]
    assert ["Set-Cookie" in reply.headers for reply in (first, second)] == [True, False]
    assert answer(**{"Accept-Language": "en"}).json()["error"] != first.json()["error"]
    assert answer(**{"X-CSRFToken": "b" * 32}).status_code == 403
    assert answer(Origin="http://elsewhere.example").status_code == 403
    assert answer(Host="elsewhere.example").status_code == 400
    assert answer(Authorization="Token wrong").status_code == 401
    marked = b"\xef\xbb\xbf" + json.dumps(player.command("bet", bets={"1": 100})).encode()
    assert player.call("POST", path, data=marked).status_code == 200
    malformed = player.call("POST", path, {"id": "x"}).json()
    assert (malformed["id"], malformed["error"]["code"]) == ("x", "bad_input")
    assert malformed["view"]["spots"]
    site.python("from django.contrib.sessions.models import Session as S; S.objects.all().delete()")
    assert answer().status_code == 401


def test_commands_sent_without_waiting_are_answered_in_order_however_they_are_framed(site):
    player = site.client().sit()
    # The early refusals must not overtake the answers that come from the writer.
    commands = [player.command("hit" if number % 3 else "dance") for number in range(60)]
    with player.socket() as socket:
        hear(socket)
        for number, text in enumerate(map(json.dumps, commands)):
            socket.send([text, text.encode(), [text[:9], text[9:]], text][number % 4])
        assert [hear(socket)["id"] for _ in commands] == [command["id"] for command in commands]
        socket.send(b"\xff", text=True)
        with pytest.raises(ConnectionClosed) as closed:
            hear(socket)
    assert closed.value.rcvd.code == 1007
