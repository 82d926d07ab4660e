"""The search box, the filters and the lists."""

from importlib import import_module

import pytest
from django.apps import apps

from casino.accounts.models import NameWord
from tables.writing import operating, players
from tests.casino.console.pages import address, every_page, rows, text
from tests.support.gambler import Gambler


def test_one_box_finds_a_round_a_player_or_a_table(console, ann, play):
    round = play(ann, "win")
    expected = {
        f" {round.upper()} ": address("round", round),
        f"https://casino.example/rounds/{round}?key=abc": address("round", round),
        "classic-1": address("round", "classic-1"),
        ann.table.upper(): address("table", ann.table),
        "ANN": address("player", ann.id),
        "an": address("player", ann.id),
        f"#{ann.id}": address("player", ann.id),
    }
    assert {q: console.get(address("search"), {"q": q}).url for q in expected} == expected


def test_the_box_lists_the_matches_when_there_are_several(console):
    one, two, _ = (players.enrol(name=name).pk for name in ("classic", "classical", "other"))
    page = console.get(address("search"), {"q": "classic"})
    people = [f"classic Player #{one}", f"classical Player #{two}"]
    assert rows(page) == ["classic Table", "classic Game", *people]
    assert "Matches for “<bdi>classic</bdi>”" in page.text
    titled = console.get(address("search"), {"q": "À la lettre"})
    assert titled.url == address("game", "a-la-lettre")
    assert len(rows(console.get(address("games"), {"q": "À la lettre"}))) == 1


def test_no_match_is_dropped_in_silence(console, search_window):
    for name in ("Jean-Luc", "Jean", *[f"bot {number}" for number in range(20)]):
        players.enrol("player", name=name)
    jeans = rows(console.get(address("search"), {"q": "jean"}))
    assert [row.split()[0] for row in jeans] == ["Jean", "Jean-Luc"]
    *listed, last = rows(console.get(address("search"), {"q": "bot"}))
    assert (len(listed), last) == (15, "There are more. See every player who matches")
    assert len(every_page(console, address("players"), q="bot")[0]) == 20
    search_window(1)
    assert "There may be more" in text(console.get(address("search"), {"q": "jean luc"}))


@pytest.mark.parametrize("typed", ["obrien", "O’Brien", "brien", "maryjo", "mary-jo o'b"])
def test_the_box_and_the_filters_find_a_name_however_it_is_punctuated(typed, console, play):
    mary = Gambler(name="Mary-Jo O'Brien")
    round = play(mary, "win")
    assert console.get(address("search"), {"q": typed}).url == address("player", mary.id)
    for query in ({"player": typed}, {"q": f"https://casino.example/rounds/{round}?key=a"}):
        assert [each.id for each in every_page(console, address("rounds"), **query)[0]] == [round]


def test_an_upgrade_stores_the_words_of_older_names_again(console):
    pat = players.enrol("player", name="O'Brien")
    NameWord.objects.filter(word__startswith=b"obrien".hex()).delete()
    migration = import_module("casino.accounts.migrations.0009_words_run_together")
    migration.store_words_again(apps, None)
    assert console.get(address("search"), {"q": "obrien"}).url == address("player", pat.pk)


def test_a_filter_takes_a_whole_name_and_never_guesses_among_several(console, ann):
    anna = players.enrol("player", name="anna")
    assert console.get(address("rounds"), {"player": "ann"}).context["cl"].problems == []
    assert f"anna (#{anna.pk})" in text(console.get(address("rounds"), {"player": "an"}))


@pytest.mark.parametrize("typed", ["", "%", "a\0b", "9" * 40, "x" * 400, "'; --", "/", "💥"])
def test_odd_searches_find_nothing(typed, console, ann):
    assert "Type a round’s id" in text(console.get(address("search"), {"q": typed}))


@pytest.fixture
def played(ann, play, stack, wait, go_to):
    bob, rounds = Gambler(game="vegas", name="bob"), {}
    go_to("06-01 10:00")
    rounds["won"] = play(ann, "win", 5000)
    go_to("06-01 11:00")
    rounds["lost"] = play(ann, "lose", 1000)
    rounds["blackjack"] = play(bob, "blackjack", 2000)
    go_to("06-01 12:00")
    stack("TS TH 7D 9C")
    ann.deal(100)
    wait(301)
    rounds["timed out"] = ann.view["last_round"]
    operating.void_round(bob.table, bob.deal()["view"]["round"], None, "Test")
    rounds["voided"] = bob.view["last_round"]
    return rounds


@pytest.mark.slow
def test_each_filter_finds_its_rounds_alone_and_for_a_player_or_a_table(console, played, ann):
    cases = [
        ({}, "voided, timed out, blackjack, lost, won"),
        ({"game": "vegas"}, "voided, blackjack"),
        ({"outcome": "lose"}, "timed out, lost"),
        ({"least_stake": " 20,00 "}, "blackjack, won"),
        ({"least_win": "30.01"}, "won"),
        ({"timed_out": "on"}, "timed out"),
        ({"voided": "on"}, "voided"),
        ({"since": "2099-06-01T10:59", "until": "2099-06-01T11:30"}, "blackjack, lost"),
        ({"until": "2099-06-01T08:30Z"}, "won"),
    ]
    for query, names in cases:
        wanted = [played[name] for name in names.split(", ")]
        hers = [id for id in wanted if id.startswith(f"{ann.table}-")]
        scopes = [({}, wanted), ({"player": " Ann"}, hers), ({"table": ann.table.upper()}, hers)]
        for scope, expected in scopes:
            found, _ = every_page(console, address("rounds"), **query, **scope)
            assert [round.id for round in found] == expected, (query, scope)


def test_lost_hands_include_busts_and_won_hands_include_blackjacks(console, ann, play, stack):
    blackjack = play(ann, "blackjack")
    stack("TS 9H 6D TC KS")
    ann.deal()
    bust = ann.play("hit")["view"]["last_round"]
    for outcome, wanted in {"win": blackjack, "lose": bust, "bust": bust}.items():
        found, _ = every_page(console, address("rounds"), outcome=outcome)
        assert [round.id for round in found] == [wanted]


def test_a_players_list_shows_their_own_share_of_a_shared_round(console, stack):
    stack("TS TS 9H TD 7D 9C")
    winner, loser = Gambler("classic", name="winner"), Gambler("classic", name="loser")
    winner.bet(1000)
    loser.bet(3000, first_spot=2)
    for kind in ("deal", "stand"):
        winner.play(kind)
        loser.play(kind)
    assert rows(console.get(address("rounds")))[0].endswith("win lose 40.00 −20.00")
    assert rows(console.get(address("rounds"), {"player": "winner"}))[0].endswith(
        "win 10.00 +10.00"
    )


def test_pages_miss_and_repeat_nothing_when_rounds_end_together(console, stack, search_window):
    stack("AS 9H KD 8C")
    gamblers = [Gambler() for _ in range(9)]
    for _ in range(4):
        for gambler in gamblers:
            gambler.bet()
        operating.writer.submit([gambler.request("deal") for gambler in gamblers])
    search_window(4)
    for query in ({}, {"outcome": "blackjack"}):
        found, pages = every_page(console, address("rounds"), **query)
        assert len(found) == len({round.id for round in found}) == 36
        assert pages > 1


def test_a_rare_round_is_found_by_searching_on(console, ann, play, search_window):
    rare = play(ann, "push")
    for _ in range(8):
        play(ann, "win")
    search_window(2)
    assert "Searching further back…" in text(console.get(address("rounds"), {"outcome": "push"}))
    found, pages = every_page(console, address("rounds"), outcome="push")
    assert [round.id for round in found] == [rare]
    assert pages >= 3


@pytest.mark.parametrize(
    ("query", "problem"),
    [
        ({"player": "nobody"}, "No player has that name"),
        ({"since": "0001-01-01T00:00"}, "Type a year from 1970"),
        ({"since": "2099-03-29T02:30"}, "may be ambiguous or it may not exist"),
        ({"since": "2030-01-02", "until": "2030-01-01"}, "ends before it begins"),
        ({"least_win": "1e9"}, "Enter a number of chips"),
        ({"game": "poker"}, "Select a valid choice"),
        ({"table": "a\0"}, "Null characters"),
    ],
)
def test_a_filter_that_cannot_be_used_says_why(query, problem, console):
    assert problem in text(console.get(address("rounds"), query))


@pytest.mark.parametrize(
    "before", ["x", "-1", "9" * 30, "1.\0", "1.a.b", "..", "1.a.1.1", "x" * 300]
)
def test_a_damaged_place_in_a_list_is_never_a_crash(before, console, ann):
    lists = [address(name) for name in ("rounds", "players", "tables", "significant", "events")]
    for path in (*lists, address("shoes", "classic"), address("player-statement", ann.id)):
        assert console.get(path, {"before": before}).status_code in (200, 400), path


def test_the_ledger_is_browsed_a_stream_at_a_time(console, ann, play):
    for _ in range(3):
        play(ann, "win")
    events, pages = every_page(console, address("events"))
    assert [event.version for event in events] == list(range(ann.view["version"], 0, -1))
    assert pages == 2
    held = rows(
        console.get(address("events"), {"stream": f"WALLET:{ann.id}", "type": "stake_held"})
    )
    assert len(held) == 3
    assert all('stake_held {"amount":1000,' in row for row in held)


def test_wallets_are_listed_with_or_without_the_bots(console, ann):
    players.enrol("bot", name="robot")
    ann.bet(2500)
    [row] = rows(console.get(address("players"), {"crowd": "people"}))
    assert row.startswith("ann")
    assert row.endswith("25.00 975.00")
    assert [row[:5] for row in rows(console.get(address("players"), {"crowd": "bots"}))] == [
        "robot"
    ]


def test_a_player_is_found_by_what_other_players_call_them(console):
    guest = players.enrol()
    for typed in (f"Guest {guest.pk}", f"invité {guest.pk}"):
        assert console.get(address("search"), {"q": typed})["Location"] == address(
            "player", guest.pk
        )
        assert guest.username in text(console.get(address("players"), {"q": typed}))
