"""A season from its scoring to its end, as programs, players and staff see it."""

import time
from urllib.parse import quote

import pytest
import time_machine
from django.test import Client

from casino.accounts.access import closing
from casino.proof.rebuild import rebuild
from ledger.models import Player
from tables import models
from tables.reading import access
from tables.reading.paging import SIZE
from tables.rooms import hosting, house
from tables.writing.players import enrol
from tests.casino.console.pages import address, filled, rows, send, spreadsheet, text
from tests.casino.proof.everything import play_out
from tests.support.party import HouseParty, refusal_of

NAME = "Été 50% #1_25?"
PAGE = f"/seasons/{quote(NAME)}"


def browser_of(player):
    client = Client()
    client.force_login(Player.objects.get(pk=player), "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def people(db):
    players = [enrol().pk for _ in range(5)]
    for player, name in zip(players, ["ann", "bob", "cy", "di", "ed"], strict=True):
        Player.objects.filter(pk=player).update(username=name)
    return players


@pytest.fixture
def outsider(db):
    return browser_of(enrol().pk)


@pytest.fixture
def tournament(stack, wait):
    """Plays a round in which everyone wins, so that the highest bet leads. Bets are in chips."""

    def play(bets, *, idle=(), rounds=1, season=NAME):
        party = HouseParty(0, rounds=rounds, season=season)
        for player in [*bets, *idle]:
            hosting.join(party.id, player, party.invite())
        stack(" ".join((["TS"] * (len(bets) + len(idle)) + ["9H"]) * 2))
        party.start().deal({player: chips * 100 for player, chips in bets.items()})
        if idle:
            wait(21)
        if rounds == 1:
            play_out(party, wait)
        else:
            for player in bets:
                party.play(player, "stand")
        return party

    return play


def lines(client):
    standings = client.get(f"/api/v1{PAGE}").json()["standings"]
    return [
        (each["place"], each["name"], each["points"], each["tournaments"]) for each in standings
    ]


def test_points_add_up_over_ended_tournaments_and_equals_share_a_place(
    people, tournament, outsider
):
    ann, bob, cy, di, ed = people
    tournament({ann: 9, bob: 5, cy: 5, di: 2}, idle=[ed])
    assert lines(outsider) == [(1, "ann", 4, 1), (2, "bob", 2, 1), (2, "cy", 2, 1), (4, "di", 1, 1)]
    before = lines(outsider)
    tournament({ann: 2, ed: 3}, season="Another")
    hosting.close_as_operator(HouseParty(season=NAME).id, None, "It never started")
    early = tournament({di: 9, bob: 5, ann: 2, cy: 20}, rounds=3)
    assert lines(outsider) == before
    hosting.leave(early.id, cy)
    hosting.close_as_operator(early.id, None, "The bar is shutting")
    assert lines(outsider) == [(1, "ann", 5, 2), (2, "bob", 4, 2), (2, "di", 4, 2), (4, "cy", 2, 1)]


def test_a_name_is_found_as_typed_and_only_by_a_player(outsider, client):
    HouseParty(0, season=NAME)
    typed = quote(f" {NAME.upper()} ")
    assert outsider.get(f"/api/v1/seasons/{typed}").json() == {
        "name": NAME, "ended_at": None, "winners": [], "standings": [], "rooms": [],
    }  # fmt: skip
    assert "Nobody has scored yet" in outsider.get(f"/seasons/{typed}").text
    assert (client.get(f"/api/v1{PAGE}").status_code, client.get(PAGE).status_code) == (401, 302)
    for path in ("/api/v1/seasons/a%00", "/seasons/none", f"{PAGE}/players/{10**30}"):
        assert outsider.get(path).status_code == 404


def test_lines_follow_renamed_and_closed_accounts_and_names_stay_text(people, tournament, outsider):
    ann, bob = people[:2]
    tournament({ann: 9, bob: 5})
    Player.objects.filter(pk=ann).update(username="=1+<b>")
    closing.close(Player.objects.get(pk=bob))
    assert rows(outsider.get(PAGE)) == ["1 =1+<b> 2 1", f"2 Former player {bob} 1 1"]
    assert spreadsheet(outsider.get(f"{PAGE}/table.csv")) == [
        ["Place", "Player", "Points", "Tournaments"],
        ["1", "'=1+<b>", "2", "1"],
        ["2", f"Former player {bob}", "1", "1"],
    ]


def test_any_player_follows_a_line_to_the_cards_and_to_no_other_room(
    people, tournament, outsider, client
):
    ann, bob = people[:2]
    party = tournament({ann: 9, bob: 5})
    table = party.tables()[0].id
    trail = ["/lobby", PAGE, f"{PAGE}/players/{bob}", f"/rooms/{party.id}"]
    trail += [f"/rooms/{party.id}/rounds", f"/rounds/{table}-1"]
    for here, there in zip(trail, [*trail[1:], None], strict=True):
        page = outsider.get(here)
        assert page.status_code == 200
        assert there is None or f'href="{there}"' in page.text
    assert "Place 2, with 1 point" in text(outsider.get(trail[2]))
    assert f'href="{PAGE}"' in outsider.get(trail[3]).text
    view = outsider.get(f"/api/v1/rooms/{party.id}").json()
    assert (view["you"], view["invite"], view["watch"]) == (None, None, None)
    assert outsider.get(f"/api/v1/rounds/{table}-1").status_code == 200
    assert client.get(f"/rounds/{table}-1").status_code == 404

    private = tournament({ann: 9, bob: 5}, season=None)
    running = tournament({ann: 9, bob: 5}, rounds=3)
    for room in (private, running):
        assert outsider.get(f"/rooms/{room.id}").status_code == 404
        assert outsider.get(f"/rounds/{room.tables()[0].id}-1").status_code == 404
    followers = [access.Viewer(room.id, people[4]) for room in (party, private, running)]
    assert access.shut_out(followers) == set(followers[1:])


def test_ending_names_the_winners_and_fixes_the_table(people, tournament, console, outsider):
    ann, bob, cy = people[:3]
    tournament({ann: 9, bob: 9, cy: 2})
    running = tournament({cy: 9, ann: 2}, rounds=3)
    weekly = HouseParty(0, season=NAME, name="friday", weekly=True)
    form = text(console.get(address("end-season", NAME)))
    for words in ("Winners: ann , bob , with 2 points", "in play now", "every week, in no season"):
        assert words in form
    assert send(console, address("end-season", NAME), reason="Summer").status_code == 302
    assert "has ended already" in text(send(console, address("end-season", NAME), reason="Again"))
    assert "no, since the season ended first" in text(console.get(address("season", NAME)))
    logged = text(console.get(address("significant", kind="seasons")))
    assert (logged.count("Season ended"), "Summer" in logged) == (1, True)

    for room in (running, weekly):
        hosting.close_as_operator(room.id, None, "Over")
    assert lines(outsider) == [(1, "ann", 2, 1), (1, "bob", 2, 1), (3, "cy", 1, 1)]
    assert outsider.get(f"/api/v1{PAGE}").json()["winners"] == [ann, bob]
    assert "Winners: ann , bob" in text(outsider.get(PAGE))
    assert "does not count" in outsider.get(f"/rooms/{running.id}").text
    assert models.Room.objects.get(id=house.named("friday")).season is None
    assert "has ended" in refusal_of(lambda: HouseParty(0, season=NAME.lower())).worded(str)
    # A program that repeats its request still gets the tournament that it made.
    starts_at = models.Room.objects.get(id=weekly.id).starts_at
    terms = "Friday night", "classic", 10_000, 3, starts_at
    assert house.make(*terms, name="friday", season=NAME, weekly=True) == house.named("friday")


def test_a_running_site_soon_shows_what_a_rebuild_repaired(people, tournament, outsider):
    tournament({people[0]: 20, people[1]: 10})
    models.Member.objects.filter(player=people[0]).update(place=3)
    assert [name for _, name, _, _ in lines(outsider)] == ["bob", "ann"]
    rebuild()
    with time_machine.travel(time.time() + 5 * 60 + 1):
        assert [name for _, name, _, _ in lines(outsider)] == ["ann", "bob"]


def test_the_console_pages_a_long_season(people, tournament, console, monkeypatch):
    monkeypatch.setattr("casino.console.admin.seasons.LINES_ON_A_PAGE", 1)
    tournament({people[0]: 20, people[1]: 10})
    coming = [HouseParty(0, seconds=3600 + n, season=NAME).id for n in range(SIZE + 1)]
    first = console.get(address("season", NAME))
    later = console.get(address("season", NAME, page=2, before=first.context["page"].next))
    assert [["<bdi>bob" in each.text, coming[0] in each.text] for each in (first, later)] == [
        [False, False],
        [True, True],
    ]


@pytest.mark.sqlite_only
def test_a_form_that_named_another_winner_ends_nothing(people, tournament, console):
    tournament({people[0]: 9, people[1]: 5})
    opened = filled(console.get(address("end-season", NAME)))
    tournament({people[1]: 9, people[2]: 5})
    page = text(console.post(address("end-season", NAME), opened | {"reason": "Summer"}))
    assert "Nothing was done" in page
    assert "Winner: bob" in page
    assert models.Season.objects.get().ended_at is None


@pytest.mark.sqlite_only
def test_the_television_shows_the_table_between_games(people, tournament, outsider, wait):
    def shown():
        page = outsider.get("/screen").text
        return "season-table" in page and "<bdi>ann</bdi>" in page.partition('id="season"')[2]

    tournament({people[0]: 9, people[1]: 5})
    assert shown()
    wait(3600)
    assert "No tournament is announced" in outsider.get("/screen").text
    assert shown()
    coming = HouseParty(season=NAME)
    assert shown()
    coming.start()
    assert not shown()


def test_a_replay_gives_no_count_until_the_tournament_ends(people, tournament, wait):
    ann, bob, *_ = people
    party, hers = tournament({ann: 9, bob: 5}, rounds=2), browser_of(ann)
    played = models.Round.objects.get(book=party.id).id

    def count():
        [made] = hers.get(f"/api/v1/rounds/{played}/review").json()["decisions"]
        return made["running_count"]

    assert (count(), hers.get(f"/rounds/{played}/coach").json()) == (None, [])
    play_out(party, wait)
    assert count() == -4


def test_a_grade_does_not_give_the_count_away_until_the_tournament_ends(db, stack, wait):
    party = HouseParty(season=NAME, rounds=2)
    Player.objects.update(counts_cards=True)
    stack("KS KH 4H 2D QD 9C 9S 8H")  # Twelve against a 4, which a counter hits below zero.
    party.start().deal(dict.fromkeys(party.players, 100))
    [table] = party.tables()
    first, second = (spot.player for spot in table.spots)
    party.play(first, "hit")
    party.play(second, "stand")
    review = f"/api/v1/rounds/{models.Round.objects.get(book=party.id).id}/review"

    def grade():
        [made] = browser_of(first).get(review).json()["decisions"]
        return made["index_play"], made["mistake"]

    assert grade() == (False, True)
    play_out(party, wait)
    assert grade() == (True, False)
