"""A club's past tournaments cost its pages nothing. The database's work is counted, never timed."""

import re

import pytest
from django.db import connection
from django.urls import reverse

from ledger import clock
from ledger.models import Player
from tables.blackjack.rules import Rules
from tables.models import Member, Room
from tables.rooms import hosting
from tables.writing import operating
from tests.casino.website.test_cost import repeat, work_for
from tests.support.gambler import Gambler
from tests.support.page_client import browser_of, words
from tests.support.party import HouseParty
from tests.support.statements import statements


def add_past_tournaments(party, first, last, season="Winter"):
    """Copies an ended tournament, with its members, to each of those days in the past."""
    id, then = "'past' || n", f"{clock.now()} - (n + 1) * {clock.DAY}"
    changes = {"id": id, "starts_at": then, "ended_at": then, "season_id": f"'{season}'"}
    repeat(Room, f"id = '{party.id}'", first, last, **changes)
    repeat(Member, f"room_id = '{party.id}'", first, last, room_id=id, joined_at=then)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # As autovacuum would have.


@pytest.fixture
def ended(db):
    party = HouseParty(35, season="Winter").start()
    hosting.close_as_operator(party.id, None, "Time to go home")
    return party


@pytest.fixture
def member(ended):
    return browser_of(Player.objects.get(pk=ended.players[0]))


@pytest.mark.slow
def test_the_lobby_costs_the_same_after_years_of_tournaments(ended, member):
    coming = HouseParty()
    hosting.join(coming.id, ended.players[0], coming.invite())
    add_past_tournaments(ended, 1, 200)
    young = {path: work_for(member, path) for path in ("/", "/lobby")}
    add_past_tournaments(ended, 201, 1000)
    assert [path for path in young if work_for(member, path) > 1.5 * young[path]] == []


@pytest.mark.slow
def test_an_idle_television_costs_the_same_after_years_of_tournaments(ended, member, wait):
    Member.objects.update(rounds_played=1)
    wait(3600)
    add_past_tournaments(ended, 1, 200, season="Autumn")
    path = reverse("television")
    assert "Winter" in member.get(path).text
    young = work_for(member, path)
    add_past_tournaments(ended, 201, 1000, season="Autumn")
    assert work_for(member, path) < 1.5 * young


@pytest.mark.slow
def test_a_season_is_added_up_once_for_each_tournament_that_ends(ended, member):
    Member.objects.update(rounds_played=1)
    for count, first, last in ((100, 1, 99), (101, 100, 100)):
        add_past_tournaments(ended, first, last)
        adding_up = work_for(member, "/api/v1/seasons/Winter")
        assert work_for(member, "/api/v1/seasons/Winter") < adding_up / 2
        assert member.get("/api/v1/seasons/Winter").json()["standings"][0]["tournaments"] == count


@pytest.mark.sqlite_only
def test_an_open_lobby_is_sent_its_live_parts_only_when_they_change(hers):
    def mark_in(reply):
        return re.search(r'data-mark="(\w+)"', reply.text)[1]

    party = HouseParty(1)
    changes = {
        "2 players": party.admit,
        "5 free spots": lambda: Gambler("vegas").bet(500, 500),
        "New felt": lambda: operating.set_table_paused("classic", True, None, "New felt"),
        "Fire drill": lambda: operating.set_casino_paused(True, None, "Fire drill"),
        "from 7 to": lambda: operating.save_game("extra", Rules(min_bet=700), None, "Test"),
    }
    mark = mark_in(hers.get("/lobby"))
    with statements() as sent:
        assert hers.get("/lobby", {"since": mark}).status_code == 204
    assert len(sent) == 8, sent
    for news, change in changes.items():
        change()
        parts = hers.get("/lobby", {"since": mark})
        assert news in words(parts)
        assert "<header" not in parts.text
        mark = mark_in(parts)
        assert hers.get("/lobby", {"since": mark}).status_code == 204


@pytest.mark.sqlite_only
@pytest.mark.parametrize("step", ["values", "running", "true"])
def test_the_courses_first_steps_do_not_wait_for_a_new_games_odds(hers, no_calculator, step):
    operating.save_game("odd", Rules(decks=5), None, "Test")
    assert hers.get("/practice", {"game": "odd", "drill": step}).status_code == 200
