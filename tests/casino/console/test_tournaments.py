"""The house's tournaments in the console."""

import pytest

from casino.console.queries.significant import newest_events
from casino.console.times import local
from ledger import clock
from tables import models
from tables.rooms import hosting, house
from tests.casino.console.pages import address, rows, send, text
from tests.support.party import HouseParty, Party


def make(console, **typed):
    tomorrow = f"{local(clock.now() + clock.DAY):%Y-%m-%dT20:00}"
    terms = {"called": " Friday  <b>", "starts_at": tomorrow, "game": "classic", "reason": "Club"}
    return send(console, address("make-tournament"), **terms | typed)


def test_staff_make_one_and_find_it_with_its_links(console, console_client, member, client):
    Party()
    page = console.get(make(console, weekly="on", season="Winter").url)
    room = models.Room.objects.get(host=None)
    assert (room.title, room.weekly, room.listed) == ("Friday <b>", True, True)
    assert (local(room.starts_at).hour, page.context["room"].min_bet) == (20, 5000)
    assert "in the season Winter" in text(page)
    invitation = page.context["links"]["invite_url"]
    assert "Friday &lt;b&gt;" in client.get(invitation).text
    assert "invite=" not in console_client(member("Auditor")).get(address("room", room.id)).text
    for query in ({"house": "on"}, {"q": "friday"}):
        [row] = rows(console.get(address("rooms", **query)))
        assert "Friday <b>" in row
        assert "the house" in row


@pytest.mark.sqlite_only
def test_the_form_sent_twice_makes_one_tournament(console):
    first = make(console, weekly="on").url
    assert make(console, weekly="on").url == first
    assert make(console, weekly="on", rounds=5).url != first
    for room in models.Room.objects.all():
        house.order(room.id, "stop_repeating", None, "A mistake")
        hosting.close_as_operator(room.id, None, "A mistake")
    assert make(console, weekly="on").url != first


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"starts_at": "2020-01-01T20:00"}, "must be in the future"),
        ({"starts_at": ""}, "required"),
        ({"season": "2027/28"}, "has no /"),
        ({"chips": "0.5"}, "minimum bet"),
    ],
)
def test_bad_terms_are_named_and_make_nothing(console, typed, words):
    assert words in text(make(console, **{"season": "Winter"} | typed))
    assert (models.Room.objects.count(), models.Season.objects.count()) == (0, 0)


@pytest.mark.sqlite_only
def test_staff_have_the_hosts_controls_and_each_is_logged(console, boss):
    party = HouseParty(1, weekly=True, name="friday")
    assert "needs two players" in text(send(console, address("start-room", party.id), reason="x"))
    party.admit()
    barred, invite = party.admit(), party.invite()
    pages = ["remove-member", "renew-links", "start-room", "pause-room", "resume-room"]
    for page in [*pages, "stop-repeating", "close-room"]:
        assert address(page, party.id) in console.get(address("room", party.id)).text
        assert send(console, address(page, party.id), reason=page, member=barred).status_code == 302
        assert party.invite() != invite or page == "remove-member"
    assert (party.view()["ending"], house.named("friday")) == ("operator", party.id)
    assert [each["player"] for each in party.view()["standings"]] == party.players[:2]
    logged = newest_events("rooms").rows[::-1]
    assert [(each.title, each.actor) for each in logged[1:]] == [
        (title, boss.pk)
        for title in (
            "Member removed", "Room’s links renewed", "Tournament started",
            "Tournament paused", "Tournament resumed", "Weekly tournament stopped", "Room closed",
        )
    ]  # fmt: skip
    assert "stops the weekly repeats" in text(console.get(address("room", party.id)))


def test_a_players_room_offers_staff_only_its_closing(console):
    party = Party()
    page = console.get(address("room", party.id)).text
    assert address("close-room", party.id) in page
    assert address("start-room", party.id) not in page
