from tables.blackjack.rules import Rules
from tables.rooms import hosting, refusals
from tables.writing import operating
from tests.support.party import Party, keep_time, refusal_of

FIRST_WINS = "TS TH 9D TD 7C 9C"


def after_a_round(stack, lost):
    party = Party(rounds=None).start()
    stack(FIRST_WINS)
    party.play_round({party.host: 500, party.players[1]: lost})
    return party, *party.players


def test_latecomers_fill_the_emptiest_table_and_then_a_new_one_which_shares_a_pause():
    party = Party(6, rounds=None).start()
    hosting.pause(party.id, party.host)
    for _ in range(3):
        party.admit()
    assert [(len(t.holders), t.phase) for t in party.tables()] == [(7, "paused"), (2, "paused")]
    hosting.resume(party.id, party.host)
    assert {table.phase for table in party.tables()} == {"betting"}


def test_a_fresh_stack_is_given_once_however_often_it_is_clicked_and_shows(stack):
    party, ann, bob = after_a_round(stack, lost=10_000)
    assert party.standing(bob)["out"]
    for _ in range(2):
        hosting.restack(party.id, ann, bob)
    row = party.standing(bob)
    assert (row["chips"], row["fresh_stacks"], row["out"]) == (10_000, 1, False)
    assert refusal_of(hosting.restack, party.id, ann, ann) is refusals.STACK_IS_LARGER


def test_whoever_leaves_keeps_their_standing_and_comes_back_with_the_same_chips(stack):
    party, _, bob = after_a_round(stack, lost=4000)
    hosting.leave(party.id, bob)
    assert (party.standing(bob)["chips"], party.standing(bob)["left"]) == (6000, True)
    hosting.join(party.id, bob, party.view()["invite"])
    assert party.table_of(bob).free_chips(bob) == 6000


def test_coming_back_broke_earns_no_chips_until_the_host_gives_them(stack):
    party, ann, bob = after_a_round(stack, lost=10_000)
    hosting.leave(party.id, bob)
    hosting.join(party.id, bob, party.view()["invite"])
    assert (party.standing(bob)["chips"], party.standing(bob)["out"]) == (0, True)
    hosting.restack(party.id, ann, bob)
    assert party.table_of(bob).free_chips(bob) == 10_000


def test_leaving_is_no_way_out_of_a_bad_hand(stack, elapse):
    party = Party(rounds=None).start()
    ann, bob = party.players
    stack(FIRST_WINS)
    party.deal({ann: 500, bob: 4000})
    hosting.leave(party.id, bob)
    invite = party.view()["invite"]
    assert refusal_of(hosting.join, party.id, bob, invite) is refusals.STILL_LEAVING
    party.play(ann, "stand")
    elapse(21)
    hosting.join(party.id, bob, invite)
    assert party.standing(bob)["chips"] == 6000


def test_it_closes_an_hour_after_the_last_round(stack, elapse):
    party = Party(rounds=None).start()
    elapse(3000)
    stack(FIRST_WINS)
    party.play_round(dict.fromkeys(party.players, 100))
    elapse(3000)
    assert party.view()["status"] == "playing"
    elapse(601)
    assert (party.view()["status"], party.view()["ending"]) == ("ended", "idle")


def test_it_closes_when_its_game_is_retired():
    operating.save_game("other", Rules(), None, "New")
    party = Party(rounds=None, game="other").start()
    operating.set_game_retired("other", True, None, "Old")
    keep_time()
    assert (party.view()["status"], party.view()["ending"]) == ("ended", "retired")


def test_no_stack_is_given_once_the_minimum_bet_has_risen_above_it():
    party = Party(rounds=None).start()
    operating.save_game("classic", Rules(min_bet=20_000), None, "High stakes")
    assert "minimum bet of 200" in refusal_of(party.admit).message
    assert "minimum" in refusal_of(hosting.restack, party.id, party.host, party.host).message
