"""The three ways to add bots: the new room's form, the host's control and the API."""

import pytest

from ledger.models import Player
from tables import models
from tables.rooms.stream import read_room
from tests.support.page_client import browser_of, form_token, words
from tests.support.party import Party

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def party(db):
    return Party(1)


@pytest.fixture
def host(party):
    return browser_of(Player.objects.get(pk=party.host))


def test_one_press_seats_a_visitor_with_bots(db, client):
    terms = {"game": "classic", "chips": "1,000", "rounds": "10", "against_bots": ""}
    reply = client.post("/rooms/new", terms)
    room = read_room(models.Room.objects.get().id)
    assert (room.status, len(room.people), len(room.bots)) == ("playing", 1, 3)
    assert reply.url == f"/tables/{room.tables[0]}"


def test_a_double_click_adds_them_once(party, host):
    fields = form_token(host.get(f"/rooms/{party.id}")) | {"count": " 2 "}
    for _ in range(2):
        assert host.post(f"/rooms/{party.id}/do/bots", fields).url == f"/rooms/{party.id}"
    assert len(read_room(party.id).bots) == 2


@pytest.mark.parametrize("count", ["", "0", "70", "some"])
def test_a_bad_count_is_explained(party, host, count):
    page = host.post(f"/rooms/{party.id}/do/bots", {"count": count}, follow=True)
    assert "Enter a number of bots from 1 to 69." in words(page)
    assert read_room(party.id).bots == []


def test_the_api_adds_bots_or_makes_their_number_up(party, host):
    def add(**sent):
        answer = host.post(f"/api/v1/rooms/{party.id}/bots", sent, "application/json").json()
        if "error" in answer:
            return answer["error"]["code"]
        return sum(each["bot"] for each in answer["standings"])

    assert [add(count=1), add(count=1)] == [1, 2]
    assert [add(count=3, up_to=True), add(count=3, up_to=True)] == [3, 3]
    assert [add(count=0), add(count=70), add(count=67)] == ["bad_input", "bad_input", "spot_taken"]
