"""Following a room on a running site, from another process than the one that changes it."""

import json
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support.live import has_event, hear
from tests.support.services import free_port, until
from tests.support.site import SIGN_IN

pytestmark = pytest.mark.postgresql_too


@pytest.fixture(scope="module")
def far_port(site, request):
    """A second `casino serve` of the same site. An embedded site can have only one."""
    if not request.config.postgresql:
        return site.port
    site.serve(port=(port := free_port()))
    return port


@pytest.fixture
def listen(far_port):
    with ExitStack() as sockets:

        def open_socket(path, client=None, **options):
            options.setdefault("additional_headers", client and client.headers)
            url = f"ws://127.0.0.1:{far_port}/ws/{path}"
            return sockets.enter_context(connect(url, proxy=None, **options))

        yield open_socket


def post(client, path, **sent):
    return client.call("POST", path, sent).json()


def new_room(host):
    room = post(host, "rooms", game="classic", chips=50_000, rounds=None)
    return f"rooms/{room['id']}", room


def room_where(socket, holds=lambda room: True):
    return hear(socket, lambda message: "room" in message and holds(message["room"]))["room"]


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        hear(socket, lambda message: False)
    return closed.value.rcvd.code


def refusal(listen, *arguments, **options):
    with pytest.raises(InvalidStatus) as refused:
        listen(*arguments, **options)
    return refused.value.response.status_code


@pytest.mark.usefixtures("site_clock_stopped")
def test_members_and_a_television_follow_joining_play_and_reactions(site, listen):
    host, friend = site.client(), site.client()
    path, room = new_room(host)
    own, television = listen(path, host), listen(f"{path}?watch={room['watch']}")
    assert hear(own) == {"room": host.get(path)}
    post(friend, f"{path}/join", invite=room["invite"])
    assert room_where(television, lambda room: len(room["standings"]) == 2)["you"] is None

    table = post(host, f"{path}/start")["table"]
    assert room_where(own, lambda room: room["status"] == "playing")["table"] == table
    felt = listen(f"tables/{table}?watch={room['watch']}")
    assert hear(felt)["view"]["you"]["legal"] == []
    host.look(table)
    felt.send(json.dumps(host.command("bet", bets={"3": 1000})))
    assert hear(felt)["error"]["code"] == "not_found"
    site.stack("AS AS 9H KD KD 8C")
    friend.look(table)
    friend.send("bet", bets={"2": 2000})
    host.deal()
    friend.send("deal")
    hear(felt, has_event("round_settled"))
    latest = room_where(television, lambda room: room["standings"][0]["chips"] == 53_000)
    assert room_where(listen(path, host))["standings"] == latest["standings"]

    post(friend, f"{path}/reactions", reaction="clap")
    me = friend.get("me")
    for socket in (own, television):
        sent = hear(socket, lambda message: "reaction" in message)["reaction"]
        assert sent == {"player": me["id"], "name": me["name"], "reaction": "clap"}
    post(host, f"{path}/pause")
    assert hear(own, bool)["room"]["paused"]  # The reaction is not sent again.
    assert room["watch"] not in site.log


def test_removing_a_member_and_renewing_the_links_close_their_sockets(site, listen):
    host, friend, stranger = site.client(), site.client(), site.client()
    path, room = new_room(host)
    post(friend, f"{path}/join", invite=room["invite"])
    table = post(host, f"{path}/start")["table"]
    addresses = path, f"tables/{table}"
    links = [f"{address}?watch={room['watch']}" for address in addresses]
    assert [refusal(listen, address, stranger) for address in addresses] == [404, 404]
    theirs = [listen(address, friend) for address in addresses]
    watching, staying = list(map(listen, links)), listen(path, host)

    friend.look(table)
    assert "error" not in friend.send("bet", bets={"2": 1000})
    post(host, f"{path}/remove", player=friend.get("me")["id"])
    assert list(map(close_code, theirs)) == [4404, 4404]
    assert [refusal(listen, address, friend) for address in addresses] == [404, 404]
    for client in (friend, stranger):
        client.view = friend.view
        reply = client.send("bet", bets={"2": 1000})
        assert (reply["error"]["code"], "view" in reply) == ("not_found", False)

    renewed = post(host, f"{path}/renew")
    with pytest.raises(ConnectionClosed) as closed:
        room_where(watching[0], lambda room: room["invite"] == renewed["invite"])
    assert (closed.value.rcvd.code, close_code(watching[1])) == (4404, 4404)
    assert [refusal(listen, link) for link in links] == [404, 404]
    room_where(staying, lambda room: room["watch"] == renewed["watch"])


FOLLOW = """async ([id, watch]) => {
  const script = document.querySelector("script[type=module][src*='/tables/']").src;
  const { followRoom } = await import(new URL("../rooms/follow.js", script));
  const keep = (name) => (value) => (window[name] = value);
  followRoom(id, { watch, onRoom: keep("room"), onLink: keep("link") });
}"""


def test_a_page_catches_up_after_an_outage_and_stops_once_it_is_shut_out(site, browser):
    host = site.client()
    path, room = new_room(host)
    site.stack("AS 9H KD 8C")
    host.look(post(host, f"{path}/start")["table"])
    round_id = host.deal()["view"]["last_round"]
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{site.url}/rounds/{round_id}?watch={room['watch']}")
        page.evaluate(FOLLOW, [room["id"], room["watch"]])
        until(lambda: page.evaluate("window.room?.paused") is False)
        context.set_offline(True)
        until(lambda: page.evaluate("window.link") == "offline")
        post(host, f"{path}/pause")
        context.set_offline(False)
        until(lambda: page.evaluate("[room.paused, link]") == [True, "online"])
        # The link is renewed while the page is away, so only its next attempt can find that out.
        context.set_offline(True)
        until(lambda: page.evaluate("link") == "offline")
        post(host, f"{path}/renew")
        context.set_offline(False)
        until(lambda: page.evaluate("link") == "gone")


STAFF = """
print(session_of(Player.objects.create_superuser("pit"), console=True))
"""


def test_staff_follow_a_room_only_from_a_page_of_the_site(site, listen, far_port):
    path, _ = new_room(site.client())
    cookie = {"Cookie": f"consoleid={site.python(SIGN_IN + STAFF).strip()}"}
    socket = listen(path, additional_headers=cookie, origin=f"http://127.0.0.1:{far_port}")
    assert room_where(socket)["invite"] is None
    assert refusal(listen, path, additional_headers=cookie, origin="http://other.test") == 404


CROWD = """
import asyncio, json
from types import SimpleNamespace
from tables.live.credentials import Credential
from tables.live.follower import Follower
from tables.live.hub import Hub
from tables.reading.access import Viewer
from tables.rooms import hosting, views
from tables.writing import players
from contextlib import ExitStack

host = players.enrol("player").pk
room = hosting.create(host, "classic", 5000, None)
view, reads, read, told = views.room_view(room, host), [], views.read_rooms, []
views.read_rooms = lambda ids: reads.append(ids) or read(ids)
hosting.start(room, host)

async def main():
    hub, frames = Hub(), SimpleNamespace(send_text=told.append, unsent_bytes=0)
    with ExitStack() as crowd:
        for _ in range(200):
            follower = Follower(frames, Credential(host), Viewer(room, host), view)
            crowd.enter_context(hub.following(follower))
        for _ in range(3):
            await hub.check_rooms([room])
    print(json.dumps({"reads": len(reads), "told": len(told)}))

asyncio.run(main())
"""


def test_all_followers_share_one_read_and_an_unchanged_room_is_not_read(site):
    assert json.loads(site.python(CROWD)) == {"reads": 1, "told": 200}
