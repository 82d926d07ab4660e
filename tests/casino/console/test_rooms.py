"""Rooms in the console."""

from typing import get_args

import pytest

from casino.console.models import Look
from casino.console.queries.room_events import ENDINGS
from ledger.models import Player
from tables import models
from tables.rooms import hosting
from tables.rooms.state import Ending
from tests.casino.console.pages import address, every_page, rows, send, text
from tests.casino.console.test_cost import cost
from tests.casino.proof.everything import host_rooms, play_out
from tests.support.party import Party


def name(player):
    return Player.objects.get(pk=player).username


def listed(console, **query):
    return [row.split()[0] for row in rows(console.get(address("rooms", **query)))]


@pytest.fixture
def ended(db, stack, wait):
    """The host wins the one round, and the other player loses it."""
    stack("TS TH 9D TD 7C 9C")
    party = Party(rounds=1).start()
    play_out(party, wait)
    return party


def test_rooms_are_listed_newest_first_and_found(console, ended):
    playing, waiting = Party(game="vegas").start(), Party()
    assert listed(console) == [waiting.id, playing.id, ended.id]
    for query, found in [
        ({"status": "waiting"}, waiting),
        ({"status": "ended"}, ended),
        ({"q": f" {playing.id.upper()} "}, playing),
        ({"q": "VEG"}, playing),
        ({"q": name(waiting.host)}, waiting),
        ({"player": name(ended.players[1])}, ended),
    ]:
        assert listed(console, **query) == [found.id], query
    assert rows(console.get(address("rooms")))[-1].endswith(f"1 round 2 {name(ended.host)}")
    found = console.get(address("search", q=f"http://casino.test/rooms/{ended.id}"))
    assert found.url == address("room", ended.id)


def test_a_room_shows_its_standings_tables_rounds_and_events(console, ended):
    table = ended.tables()[0].id
    page = console.get(address("room", ended.id))
    assert rows(page)[:3] == [
        f"1 101.00 {name(ended.host)} host {table}",
        f"2 99.00 {name(ended.players[1])} {table}",
        f"{table} closed 2 0 All its rounds",
    ]
    assert address("round", f"{table}-1") in page.text
    assert "because the last round was played" in text(page)
    assert "with 101 chips" in text(page)
    assert address("close-room", ended.id) not in page.text
    looked = Look.objects.filter(what="room", subject=ended.id)
    assert {look.player_id for look in looked} == set(ended.players)


@pytest.mark.sqlite_only
def test_every_event_and_ending_has_its_words(console, wait, monkeypatch):
    assert set(ENDINGS) == set(get_args(Ending))
    host_rooms(wait, monkeypatch)
    for room in models.Room.objects.all():
        page = console.get(address("room", room.id))
        assert len(page.context["events"]) == room.version


@pytest.mark.sqlite_only
def test_older_events_are_a_page_away(console):
    party = Party(30)
    events, pages = every_page(console, address("room", party.id))
    assert ([entry.version for entry, _ in events], pages) == (list(range(31, 0, -1)), 2)


@pytest.mark.sqlite_only
def test_no_page_shows_an_invitation_even_to_a_host_on_the_staff(console_client):
    party = Party(rounds=None).start()
    view, host = party.view(), Player.objects.get(pk=party.host)
    host.is_staff = host.is_superuser = True
    host.save()
    console = console_client(host)
    for path in (
        address("rooms"),
        address("room", party.id),
        address("close-room", party.id),
        address("table", view["table"]),
        address("events", stream=f"room:{party.id}"),
    ):
        page = console.get(path)
        assert (page.status_code, party.id in page.text) == (200, True)
        assert view["invite"] not in page.text
        assert view["watch"] not in page.text


@pytest.mark.sqlite_only
def test_closing_needs_a_reason_and_is_a_significant_event(console_client, member):
    party, console = Party().start(), console_client(member("Floor manager", name="flo"))
    path = address("close-room", party.id)
    assert "required" in text(send(console, path, reason=" "))
    assert party.view()["status"] == "playing"
    assert send(console, path, reason="A <b>complaint</b>").url == address("room", party.id)
    assert (party.view()["status"], party.view()["ending"]) == ("ended", "operator")
    assert "closed already" in text(send(console, path, reason="From another tab"))
    [event] = rows(console.get(address("significant", kind="rooms")))
    assert event.endswith(f"Room closed room {party.id} A <b>complaint</b> flo")
    assert event in rows(console.get(address("significant")))
    assert "Ordered by flo : A <b>complaint</b>" in text(console.get(address("room", party.id)))


def test_a_rooms_tables_and_rounds_are_marked_and_left_to_it(console, ended):
    table, link = ended.tables()[0].id, address("room", ended.id)
    assert table not in text(console.get(address("tables")))
    for query in ({"show": "all"}, {"q": table}):
        assert f"{table} classic room {ended.id}" in text(console.get(address("tables", **query)))
    assert rows(console.get(address("rounds")))[0].startswith(f"{table}-1 room ")
    assert link in console.get(address("round", f"{table}-1")).text
    page = console.get(address("table", table))
    assert link in page.text
    assert address("reopen-table", table) not in page.text
    assert "belongs to a room" in text(send(console, address("reopen-table", table), reason="Why"))


def test_a_damaged_room_is_listed_and_shown_as_stored(console, ended):
    models.Room.objects.update(state="{")
    assert "damaged" in rows(console.get(address("rooms")))[0]
    assert "room_ended" in text(console.get(address("room", ended.id)))


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_no_page_of_rooms_works_harder_with_more_rooms_or_rounds(
    console, wait, monkeypatch, search_window
):
    search_window(30)
    monkeypatch.setattr(hosting, "MOST_OPEN_ROOMS", 1000)
    monkeypatch.setattr(hosting, "MOST_ROOMS_A_DAY", 1000)
    party = Party(chips=1_000_000, rounds=1000).start()
    paths = [address("room", party.id), address("rooms"), address("rooms", status="waiting")]
    paths += [address("rooms", q="vegas"), address("rooms", player=name(party.host))]

    def grow_and_measure(count):
        for _ in range(count):
            hosting.create(party.host, "classic", 10_000, 3)
            wait(21)
        return [cost(console, path) for path in paths]

    for path, small, large in zip(paths, grow_and_measure(35), grow_and_measure(200), strict=True):
        assert large[0] == small[0], path
        assert large[1] <= 1.5 * small[1] + 100, path


def test_house_chips_are_not_adjusted_for_a_rooms_round(console, ended):
    round = models.Round.objects.get(book=ended.id)
    page = send(console, address("adjust", ended.host), amount="5", round=round.id, reason="Why")
    assert "played with a room’s chips" in text(page)
