"""The house's tournaments through the operator's API."""

import json

import pytest
from django.test import Client

from casino.integration import keys
from ledger import clock
from tables import models
from tables.rooms import hosting, house
from tests.support.party import keep_time

pytestmark = pytest.mark.django_db


class Club:
    def __init__(self):
        secret = keys.make("club", ["rooms", "players", "feed"])
        self.client = Client(headers={"Authorization": f"Bearer {secret}"})
        self.terms = {"title": "Friday night", "game": "classic", "chips": 50_000, "rounds": 3}
        self.terms["starts_at"] = clock.iso(clock.now() + clock.HOUR)

    def call(self, method, path, **body):
        path = f"/api/v1/operator/{path}"
        return self.client.generic(method, path, json.dumps(body), "application/json").json()

    def put(self, name="friday", **changes):
        return self.call("PUT", f"rooms/{name}", **self.terms | changes)

    def launch(self, player, **place):
        self.call("PUT", f"players/{player}")
        return self.call("POST", f"players/{player}/sessions", **{"room": "friday"} | place)


@pytest.fixture
def club(wait):
    return Club()


def test_a_repeat_makes_no_second_tournament_even_after_its_time(club, wait, client):
    made = club.put(season="Winter")
    assert (made["title"], made["starts_at"]) == ("Friday night", club.terms["starts_at"])
    assert club.put("FRIDAY", season=" winter ") == club.call("GET", "rooms/friday") == made
    assert client.get(made["invite_url"]).status_code == 200
    assert client.get(made["watch_url"]).status_code == 200
    assert club.put(season="Spring")["error"]["code"] == "id_reused"
    wait(3600)
    keep_time()
    late = club.put(season="Winter")
    assert (late["id"], late["ending"], late["invite_url"]) == (made["id"], "too_few", None)
    assert (models.Room.objects.count(), models.Season.objects.count()) == (1, 1)


@pytest.mark.parametrize(
    "change",
    [
        {"title": " "}, {"title": "a\0b"}, {"title": "x" * 61}, {"season": "a\0b"},
        {"name": "a%00b"}, {"game": "a\0b"}, {"rounds": None}, {"rounds": 10**30}, {"chips": 1},
        {"starts_at": "2099-01-01T20:00:00"}, {"starts_at": "0001-01-01T00:00:00+14:00"},
        {"starts_at": "9999-12-31T23:59:59-12:00"}, {"min_bet": 10**9},
    ],
    ids=ascii,
)  # fmt: skip
def test_bad_terms_are_refused(club, change):
    assert club.put(**change)["error"]["code"] == "bad_input"
    assert club.call("GET", "rooms/friday")["error"]["code"] == "not_found"


@pytest.mark.sqlite_only
def test_a_launch_link_joins_and_leads_to_the_room_and_later_to_the_table(club, wait):
    room = club.put()["id"]
    session, ann = club.launch("ann"), Client()
    assert (session["room"], session["table"]) == (room, None)
    assert ann.post(session["launch_url"]).url == f"/rooms/{room}"
    assert ann.get(f"/api/v1/rooms/{room}").json()["title"] == "Friday night"
    assert club.launch("bob", game="classic")["error"]["code"] == "bad_input"
    assert club.launch("bob", room="other")["error"]["code"] == "not_found"
    club.launch("bob")
    wait(3600)
    keep_time()
    assert ann.post(club.launch("ann")["launch_url"]).url == f"/tables/room-{room}-1"
    assert ann.get(f"/tables/room-{room}-1").status_code == 200
    assert club.launch("eve")["error"]["code"] == "illegal_move"


def test_a_weekly_name_moves_on_and_the_feed_names_each_week(club):
    cursor = club.call("GET", "feed")["next"]
    first = club.put(weekly=True, season="Winter")
    hosting.close_as_operator(first["id"], None, "A holiday")
    house.order(house.named("friday"), "stop_repeating", None, "Summer")
    second = club.put(weekly=True, season="Winter")
    assert (second["previous"], second["invite"]) == (first["id"], first["invite"])
    assert club.launch("ann")["room"] == second["id"]
    told = club.call("GET", f"feed?after={cursor}")["results"][0]["data"]
    assert (told["id"], told["name"], told["season"]) == (first["id"], "friday", "Winter")
