"""The calls about rooms, and who is let into a room by each road."""

import uuid

import msgspec
import pytest
from django.test import Client

from casino.integration import keys
from casino.integration.keys import SCOPES
from ledger.models import Event
from tables import models
from tables.rooms.views import RoomView
from tables.writing import players
from tests.support.rest import post_command

pytestmark = pytest.mark.postgresql_too


class Caller:
    def __init__(self):
        player = players.enrol("player")
        self.id, self.client = player.pk, Client()
        self.client.force_login(player, "django.contrib.auth.backends.ModelBackend")

    def get(self, path, **query):
        return self.client.get(f"/api/v1/{path}", query).json()

    def post(self, path, **sent):
        return self.client.post(f"/api/v1/{path}", sent, "application/json").json()

    def play(self, table, kind, **extra):
        version = models.Table.objects.get(id=table).version
        command = {"id": uuid.uuid4().hex, "version": version, "type": kind, **extra}
        return post_command(self.client, table, command).json()


class Party:
    def __init__(self, size, rounds=None):
        self.members = [Caller() for _ in range(size)]
        self.host = self.members[0]
        made = self.host.post("rooms", game="classic", chips=50_000, rounds=rounds)
        self.id, self.invite, self.watch = made["id"], made["invite"], made["watch"]
        self.path = f"rooms/{self.id}"
        for member in self.members[1:]:
            assert member.post(f"{self.path}/join", invite=self.invite)["status"] == "waiting"

    def order(self, action, **sent):
        return self.host.post(f"{self.path}/{action}", **sent)

    def play_round(self, table):
        """Everyone at the table is dealt a blackjack. Returns the round's id."""
        seats = {
            each["player"]: each["spot"] for each in self.host.get(f"tables/{table}")["reserved"]
        }
        seated = [member for member in self.members if member.id in seats]
        for member in seated:
            assert "error" not in member.play(table, "bet", bets={seats[member.id]: 1000})
        return [member.play(table, "deal") for member in seated][-1]["view"]["last_round"]


def blackjacks(count):
    return "AS " * count + "9H " + "KD " * count + "8C"


def code(answer):
    return answer["error"]["code"]


@pytest.fixture(autouse=True)
def _unhurried(db, settings):
    settings.COMMAND_RATE = 10_000


def test_ten_make_two_tables_of_five_and_play_by_the_usual_calls(stack):
    party = Party(10, rounds=3)
    assert code(party.members[1].post(f"{party.path}/start")) == "forbidden"
    room = party.order("start")
    msgspec.convert(room, RoomView)
    assert room["status"] == "playing"
    tables = [member.get(party.path)["table"] for member in party.members]
    assert sorted(map(tables.count, set(tables))) == [5, 5]
    stack(blackjacks(5))
    round_id = party.play_round(room["table"])
    assert party.host.get(f"tables/{room['table']}")["you"]["balance"] == 51_500
    assert party.host.get("me")["balance"] == 100_000
    assert [each["id"] for each in party.host.get("rounds")["results"]] == [round_id]
    for book, count in {room["id"]: 1, "none": 0, "another": 0, "%00": 0}.items():
        assert len(party.host.get(f"rounds?room={book}")["results"]) == count
    standings = [(each["chips"], each["place"]) for each in party.host.get(party.path)["standings"]]
    assert standings == [(51_500, 1)] * 5 + [(50_000, 6)] * 5

    neighbour = party.members[tables.index(({*tables} - {room["table"]}).pop())]
    assert neighbour.get(f"tables/{room['table']}")["you"]["legal"] == []
    assert neighbour.get(f"rounds/{round_id}")["id"] == round_id
    assert code(neighbour.play(room["table"], "bet", bets={7: 1000})) != "not_found"


@pytest.mark.sqlite_only
def test_every_action_of_the_host():
    party = Party(3)
    host, heir, other = party.members
    party.order("start")
    assert party.order("pause")["paused"]
    assert not party.order("resume")["paused"]
    assert party.order("restack", player=other.id)["status"] == "playing"
    assert party.order("renew")["invite"] != party.invite
    assert code(Caller().post(f"{party.path}/join", invite=party.invite)) == "not_found"
    assert party.order("remove", player=other.id)["standings"][-1]["removed"]
    assert party.order("hand-over", player=heir.id)["host"] == heir.id
    assert code(party.order("close")) == "forbidden"
    assert heir.post(f"{party.path}/close")["status"] == "ended"
    rematch = heir.post(f"{party.path}/rematch")
    assert (rematch["status"], rematch["previous"]) == ("waiting", party.id)
    assert host.post(f"rooms/{rematch['id']}/leave") == {}
    assert code(host.get(f"rooms/{rematch['id']}")) == "not_found"
    assert [room["id"] for room in heir.get("rooms")["results"]] == [rematch["id"], party.id]
    assert [(room["id"], room["place"]) for room in host.get("rooms")["results"]] == [(party.id, 1)]
    assert other.get("rooms")["results"] == []


def test_the_list_of_rooms_comes_in_pages(history_page):
    history_page(2)
    host = Caller()
    made = [host.post("rooms", game=" Classic", chips=5000, rounds=1)["id"] for _ in range(3)]
    first = host.get("rooms")
    rest = host.client.get(first["next"]).json()
    assert [room["id"] for room in first["results"] + rest["results"]] == made[::-1]
    assert rest["next"] is None
    assert code(Caller().get("rooms", before=made[0])) == "bad_input"


@pytest.mark.parametrize(
    "wrong",
    [{"chips": 0}, {"chips": -1}, {"chips": 10.5}, {"chips": 10**30}, {"rounds": 0},
     {"rounds": 10**30}, {"rounds": "3"}, {"game": "none"}, {"round": 3}],
    ids=str,
)  # fmt: skip
def test_bad_terms_make_no_room(wrong):
    terms = {"game": "classic", "chips": 5000, "rounds": 3} | wrong
    assert code(Caller().post("rooms", **terms)) == "bad_input"
    assert not models.Room.objects.exists()


@pytest.mark.slow
def test_a_room_is_hidden_by_every_road(stack, console_client):
    party, elsewhere = Party(2), Party(1)
    table = party.order("start")["table"]
    stack(blackjacks(2))
    round_id = party.play_round(table)
    removed, stranger = Caller(), elsewhere.host
    removed.post(f"{party.path}/join", invite=party.invite)
    party.order("remove", player=removed.id)
    to_watch = {f"/api/v1/{party.path}", f"/api/v1/tables/{table}", f"/api/v1/rounds/{round_id}"}
    to_watch |= {f"/rounds/{round_id}", f"/rounds/{round_id}/ending"}
    to_watch |= {f"/{party.path}{end}" for end in ("", "/screen", "/rounds")}
    roads = to_watch | {f"/tables/{table}{end}" for end in ("", "/join", "/reasons")}
    roads |= {f"/api/v1/rounds/{round_id}/{end}" for end in ("receipt", "review")}
    roads |= {f"/api/v1/tables/{table}/hint", f"/rounds/{round_id}/coach"}

    def open_to(client, **query):
        replies = {road: client.get(road, query) for road in roads}
        shut = (401, 404) if client is anonymous or client is staff else (404,)
        if client is removed.client:
            for road in [road for road, reply in replies.items() if reply.status_code == 403]:
                page = replies.pop(road)
                assert "has removed you" in page.text
                assert page.templates[0].name == "rooms/turned_away.html"
                assert party.invite not in page.text
                assert party.watch not in page.text or query.get("watch") == party.watch
        return {
            road
            for road, reply in replies.items()
            if reply.status_code not in shut and "/login" not in reply.get("Location", "")
        }

    anonymous, staff, events = Client(), console_client(), Event.objects.count()
    for client in (stranger.client, removed.client, anonymous):
        assert open_to(client) == set()
        assert open_to(client, watch=elsewhere.watch) == open_to(client, watch="\0é") == set()
        assert open_to(client, watch=party.watch) == to_watch
    assert open_to(staff) == to_watch
    for outsider in (stranger, removed):
        for bets in ({3: 1000}, "malformed"):
            answer = outsider.play(table, "bet", bets=bets)
            assert code(answer) == "not_found"
            assert "view" not in answer
        for action in ("start", "pause", "close", "renew", "rematch", "leave"):
            assert code(outsider.post(f"{party.path}/{action}?watch={party.watch}")) == "not_found"
        assert code(outsider.post(f"{party.path}/hand-over", player=party.host.id)) == "not_found"
        assert code(outsider.post(f"{party.path}/reactions", reaction="clap")) == "not_found"
    assert Event.objects.count() == events
    for listing in ("/api/v1/tables", "/lobby", "/history", "/"):
        assert table not in stranger.client.get(listing).text
    assert party.host.client.post(f"/rounds/{round_id}/share").status_code == 404

    assert staff.get(f"/api/v1/{party.path}").json()["invite"] is None
    assert party.members[1].get(party.path)["watch"] is None
    party.order("renew")
    assert open_to(anonymous, watch=party.watch) == set()


def test_a_removed_member_keeps_only_the_rounds_that_they_played(stack):
    party = Party(2)
    table, removed = party.order("start")["table"], party.members[1]
    stack(blackjacks(2))
    theirs = party.play_round(table)
    party.order("remove", player=removed.id)
    stack(blackjacks(1))
    later = party.play_round(table)
    assert removed.get(f"rounds/{theirs}")["id"] == theirs
    assert code(removed.get(f"rounds/{later}")) == "not_found"
    assert later not in removed.client.get(f"/rounds/{theirs}").text


def test_reactions_are_fixed_limited_and_no_part_of_the_ledger(wait):
    party, path = Party(1), "reactions"
    events = Event.objects.count()
    assert code(party.order(path, reaction="<b>hello</b>")) == "bad_input"
    assert party.order(path, reaction="clap") == {}
    assert code(party.order(path, reaction="wow")) == "rate_limited"
    wait(2, sweep=False)
    assert party.order(path, reaction="wow") == {}
    wait(-3600, sweep=False)
    assert party.order(path, reaction="ouch") == {}
    assert Event.objects.count() == events


def test_a_key_learns_a_rooms_result_and_nothing_else_of_it(stack):
    shop = Client(headers={"Authorization": f"Bearer {keys.make('shop', list(SCOPES))}"})
    party = Party(2)
    table = party.order("start")["table"]
    stack(blackjacks(2))
    round_id = party.play_round(table)
    for listing in ("tables", "rounds"):
        assert party.id not in shop.get(f"/api/v1/operator/{listing}").text
    for path in (f"tables/{table}", f"rounds/{round_id}", f"rounds?table={table}"):
        assert code(shop.get(f"/api/v1/operator/{path}").json()) == "not_found"
    shop.put("/api/v1/operator/players/ann", {}, "application/json")
    launch = shop.post(
        "/api/v1/operator/players/ann/sessions", {"table": table}, "application/json"
    )
    assert code(launch.json()) == "bad_input"

    party.order("close")
    party.order("close")
    [item] = shop.get("/api/v1/operator/feed").json()["results"]
    standing = {"player": None, "outside_id": None, "chips": 51_500, "place": 1}
    assert (item["type"], item["data"]) == ("room.ended", {
        "id": party.id, "game": "classic", "chips": 50_000, "rounds": None, "started": True,
        "ending": "host", "players": [standing | {"rounds_played": 1, "bot": False}] * 2,
        "name": None, "title": None, "starts_at": None, "season": None,
    })  # fmt: skip


def test_a_replay_passes_the_watching_link_on_and_offers_no_share_link(stack):
    party = Party(1)
    table = party.order("start")["table"]
    stack(blackjacks(1))
    first, second = party.play_round(table), party.play_round(table)
    page = Client().get(f"/rounds/{second}", {"watch": party.watch}).text
    for address in (f"/rounds/{first}", f"/api/v1/rounds/{first}", f"/api/v1/rounds/{second}"):
        assert f'"{address}?watch={party.watch}"' in page
    assert "share link" not in party.host.client.get(f"/rounds/{second}").text


def test_the_same_id_gives_a_player_the_same_room():
    ann, bob = Caller(), Caller()
    terms = {"id": "friday", "game": "classic", "chips": 50_000, "rounds": 3, "min_bet": 2500}
    made = ann.post("rooms", **terms)
    assert made["min_bet"] == 2500
    assert ann.post("rooms", **terms) == made
    assert bob.post("rooms", **terms)["id"] != made["id"]
    assert code(ann.post("rooms", **terms | {"id": "\0"})) == "bad_input"
    table = ann.post(f"rooms/{made['id']}/start")["table"]
    assert "error" in ann.play(table, "bet", bets={1: 2400})
    assert "error" not in ann.play(table, "bet", bets={1: 2500})
