import pytest

from ledger import clock
from ledger.models import Player
from tables.blackjack.rules import Rules
from tables.rooms import hosting, refusals
from tables.writing import operating, protection
from tables.writing.players import enrol
from tests.support.party import Party, keep_time, refusal_of

FIRST_WINS = "TS TH 9D TD 7C 9C"  # Of two players, the first has 20, and the second 17 against 18.
ALL_PUSH = " ".join(["TS", "TH", "TD", "TC"] * 4)


def results(party):
    return [(row["player"], row["chips"], row["place"]) for row in party.view()["standings"]]


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("size", "tables"), [(1, [1]), (7, [7]), (8, [4, 4]), (10, [5, 5]), (17, [6, 6, 5])]
)
def test_members_are_spread_evenly_over_the_fewest_tables(size, tables):
    assert [len(table.holders) for table in Party(size).start().tables()] == tables


@pytest.mark.sqlite_only
def test_a_room_holds_seventy():
    party = Party(70)
    assert refusal_of(party.admit) is refusals.FULL
    assert [len(table.holders) for table in party.start().tables()] == [7] * 10


@pytest.mark.parametrize("size", [1, 10])
def test_a_tournament_that_no_one_attends_plays_itself_to_the_end(elapse, size):
    party = Party(size).start()
    for _ in range(3):
        assert party.view()["status"] == "playing"
        elapse(16)
    view = party.view()
    assert (view["status"], view["ending"], view["rounds_left"]) == ("ended", "last_round", 0)
    assert {(table.round, table.closed) for table in party.tables()} == {(3, True)}


def test_a_stack_counts_what_is_on_the_felt_and_equal_stacks_share_a_place(stack):
    party = Party(3).start()
    ann, bob, cat = party.players
    stack("TS TH TC 9D TD QC 7C 9C")
    party.deal({ann: 500, bob: 500, cat: 900})
    assert results(party) == [(ann, 10_000, 1), (bob, 10_000, 1), (cat, 10_000, 1)]
    for player in party.players:
        party.play(player, "stand")
    assert results(party) == [(ann, 10_500, 1), (bob, 10_500, 1), (cat, 9100, 3)]


@pytest.mark.sqlite_only
def test_tables_wait_for_each_other_before_the_last_round(stack):
    stack(ALL_PUSH)
    party = Party(8, rounds=2).start()
    quick, slow = (dict.fromkeys(party.players[first::2], 100) for first in (0, 1))
    party.play_round(quick)
    keep_time()
    assert [table["waiting"] for table in party.view()["tables"]] == [True, False]
    assert party.view()["rounds_left"] == 2
    party.play_round(slow)
    keep_time()
    assert [(table.round, table.phase) for table in party.tables()] == [(2, "betting")] * 2
    party.play_round(quick)
    keep_time()
    assert party.view()["status"] == "playing"
    party.play_round(slow)
    keep_time()
    assert party.view()["status"] == "ended"


def test_it_ends_when_one_player_is_left(stack):
    party = Party(rounds=10).start()
    ann, bob = party.players
    stack(FIRST_WINS)
    party.play_round({ann: 100, bob: 10_000})
    keep_time()
    assert party.view()["ending"] == "one_left"
    assert results(party) == [(ann, 10_100, 1), (bob, 0, 2)]
    assert party.standing(bob)["out"]


def test_a_leader_who_leaves_gives_up_their_chips(stack):
    party = Party(rounds=10).start()
    ann, bob = party.players
    stack(FIRST_WINS)
    party.play_round({ann: 5000, bob: 100})
    hosting.leave(party.id, ann)
    assert results(party) == [(bob, 9900, 1), (ann, 0, 2)]
    assert (party.view()["status"], party.view()["host"]) == ("ended", bob)


def test_closing_lets_dealt_cards_be_played_out_and_counts_them(stack):
    party = Party().start()
    ann, bob = party.players
    stack(FIRST_WINS)
    party.deal({ann: 500, bob: 500})
    hosting.close(party.id, ann)
    keep_time()
    assert (party.view()["status"], party.view()["ending"]) == ("playing", "host")
    for player in party.players:
        party.play(player, "stand")
    keep_time()
    assert party.view()["status"] == "ended"
    assert results(party) == [(ann, 10_500, 1), (bob, 9500, 2)]


def test_a_started_tournament_takes_no_one_and_gives_no_fresh_stack():
    party = Party()
    invite = party.view()["invite"]
    party.start()
    assert party.view()["invite"] is None
    assert refusal_of(hosting.join, party.id, enrol().pk, invite) is refusals.STARTED
    assert refusal_of(hosting.restack, party.id, party.host, party.host) is refusals.NO_FRESH_STACKS


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    "exclude",
    [
        lambda player: protection.take_break(player, clock.HOUR),
        lambda player: protection.set_suspended(player, True, None, "Asked"),
        lambda player: Player.objects.filter(pk=player).update(is_active=False),
    ],
    ids=["break", "suspension", "closed account"],
)
def test_play_goes_on_without_a_host_who_is_kept_out(elapse, exclude):
    party = Party(3, rounds=1).start()
    exclude(party.host)
    keep_time()
    assert party.view()["host"] == party.players[1]
    elapse(16)
    [table] = party.tables()
    assert [spot.player for spot in table.spots] == party.players[1:]
    assert party.view()["status"] == "ended"
    assert party.standing(party.host)["out"]


def test_a_pause_stops_the_clock_and_a_room_left_paused_closes(elapse):
    party = Party().start()
    hosting.pause(party.id, party.host)
    elapse(3500)
    assert (party.view()["paused"], party.view()["rounds_left"]) == (True, 3)
    hosting.resume(party.id, party.host)
    elapse(16)
    assert party.view()["rounds_left"] == 2
    hosting.pause(party.id, party.host)
    elapse(3601)
    assert (party.view()["status"], party.view()["ending"]) == ("ended", "idle")


def test_a_long_pause_of_the_casino_does_not_end_a_tournament(elapse):
    party = Party().start()
    operating.set_casino_paused(True, None, "Repairs")
    elapse(7200)
    operating.set_casino_paused(False, None, "Done")
    keep_time()
    assert party.view()["ending"] is None
    assert party.tables()[0].phase == "betting"


def test_operators_cannot_stop_a_table_or_take_its_id_but_may_void_a_round():
    party = Party().start()
    table = party.view()["table"]
    operating.save_game("other", Rules(), None, "New")
    for action, arguments in [
        (operating.set_table_paused, (table, True)),
        (operating.set_table_closed, (table, True)),
        (operating.change_table_game, (table, "other")),
        (operating.open_table, (f"room-{party.id}-2", "other")),
    ]:
        assert "room" in refusal_of(action, *arguments, None, "Because").message
    operating.void_round(table, 1, None, "Because")
    assert (party.view()["rounds_left"], party.tables()[0].round) == (3, 2)
