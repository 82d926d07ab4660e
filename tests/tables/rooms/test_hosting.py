import pytest
from django.utils import translation

from ledger import clock, store
from ledger.models import Event, NotableEvent
from ledger.refusals import Refusal
from tables import models
from tables.blackjack.commands import Command
from tables.blackjack.refusals import ALREADY_OPEN, RETIRED
from tables.blackjack.rules import Rules
from tables.rooms import hosting, refusals, state
from tables.rooms.tasks import stopped_rooms
from tables.rooms.views import room_view
from tables.writing import committing, operating, protection, writer
from tables.writing.players import enrol
from tests.support.party import Party, keep_time, refusal_of


def event_types(party):
    return [entry.type for entry in store.read(f"room:{party.id}")]


@pytest.mark.parametrize(
    ("chips", "rounds", "words"),
    [
        (99, 3, "minimum bet of 1."),
        (-100, 3, "minimum bet"),
        (state.MOST_CHIPS + 1, 3, "at most"),
        (1000, 0, "from 1 to 1000"),
        (1000, 10**30, "from 1 to 1000"),
    ],
)
def test_terms_out_of_bounds_are_refused(chips, rounds, words):
    assert words in refusal_of(hosting.create, enrol().pk, "classic", chips, rounds).message
    assert not models.Room.objects.exists()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            lambda: operating.save_game("own", Rules(min_bet=20_000), None, "x"),
            "minimum bet of 200",
        ),
        (lambda: operating.save_game("own", Rules(decks=1), None, "x"), "too few cards"),
        (lambda: operating.set_game_retired("own", True, None, "x"), RETIRED.message),
    ],
)
def test_a_game_that_cannot_be_played_is_refused_when_making_and_when_starting(change, words):
    operating.save_game("own", Rules(), None, "New")
    party = Party(game="own")
    change()
    assert words in refusal_of(hosting.create, party.host, "own", 10_000, 3).message
    assert words in refusal_of(party.start).message
    assert (party.view()["status"], party.tables()) == ("waiting", [])


def test_rules_must_fit_the_tables_of_a_room_without_an_end_until_it_ends():
    operating.save_game("own", Rules(), None, "New")
    party, small = Party(game="own", rounds=None).start(), Rules(decks=1, max_hands=3)
    assert "7 spots" in refusal_of(operating.save_game, "own", small, None, "Fewer").message
    hosting.close(party.id, party.host)
    assert operating.save_game("own", small, None, "Fewer").rules == small


def test_a_tournament_keeps_its_rules_and_does_not_stop_a_change():
    operating.save_game("own", Rules(), None, "New")
    party = Party(game="own").start()
    operating.save_game("own", Rules(decks=1), None, "For private tables")
    assert party.tables()[0].game.rules.decks == 6


@pytest.mark.sqlite_only
def test_a_host_has_only_so_many_rooms():
    host = enrol().pk
    rooms = [hosting.create(host, "classic", 1000, 1) for _ in range(state.MOST_OPEN_ROOMS)]
    assert refusal_of(hosting.create, host, "classic", 1000, 1) is refusals.TOO_MANY_ROOMS
    hosting.close(rooms[0], host)
    for _ in range(state.MOST_ROOMS_A_DAY - len(rooms)):
        hosting.close(hosting.create(host, "classic", 1000, 1), host)
    assert refusal_of(hosting.create, host, "classic", 1000, 1) is refusals.TOO_MANY_TODAY


def test_guesses_are_limited_for_a_player_and_for_an_address(settings):
    party, guesser = Party(1), enrol().pk
    invite = party.view()["invite"]
    for number in range(settings.ATTEMPT_RATES["wrong_invitation_by_player"]):
        room = ["0123456789", "\0", party.id][number % 3]
        assert refusal_of(hosting.join, room, guesser, "é\ud800") is refusals.BAD_INVITATION
    assert refusal_of(hosting.join, party.id, guesser, invite) is refusals.TOO_MANY_GUESSES
    for _ in range(settings.ATTEMPT_RATES["wrong_invitation"]):
        refusal_of(hosting.check_invitation, party.id, None, "wrong", "here")
    blocked = refusal_of(hosting.check_invitation, party.id, None, invite, "here")
    assert blocked is refusals.TOO_MANY_GUESSES
    hosting.join(party.id, enrol().pk, f" {invite.upper()}\r\n", "elsewhere")
    assert len(party.view()["standings"]) == 2


def test_a_removed_member_cannot_come_back_by_the_same_invitation():
    party = Party(3)
    before, bob = party.view(), party.players[1]
    hosting.remove(party.id, party.host, bob)
    assert bob not in [row["player"] for row in party.view()["standings"]]
    assert refusal_of(hosting.join, party.id, bob, before["invite"]) is refusals.REMOVED
    hosting.renew(party.id, party.host)
    assert refusal_of(hosting.join, party.id, bob, before["invite"]) is refusals.BAD_INVITATION
    assert party.view(bob)["invite"] is None
    assert party.view()["watch"] != before["watch"]
    hosting.join(party.id, bob, party.view()["invite"])


def test_only_the_host_gives_orders_and_only_the_host_has_the_watching_link():
    party = Party(3).start()
    ann, bob, cat = party.players
    hosting.hand_over(party.id, ann, bob)
    plain = [hosting.start, hosting.renew, hosting.pause, hosting.resume, hosting.close]
    naming = [hosting.remove, hosting.hand_over, hosting.restack]
    for caller, refusal in ((ann, refusals.NOT_HOST), (enrol().pk, refusals.NO_ROOM)):
        assert {refusal_of(each, party.id, caller).sentence for each in plain} == {refusal.sentence}
        assert all(refusal_of(each, party.id, caller, cat) is refusal for each in naming)
    assert [bool(party.view(player)["watch"]) for player in party.players] == [False, True, False]


def test_every_action_may_be_sent_twice():
    party = Party(4)
    ann, bob, cat, dan = party.players
    for action, arguments in [
        (hosting.join, (bob, party.view()["invite"])), (hosting.start, (ann,)),
        (hosting.pause, (ann,)), (hosting.resume, (ann,)), (hosting.remove, (ann, dan)),
        (hosting.leave, (cat,)), (hosting.hand_over, (ann, bob)), (hosting.close, (bob,)),
        (hosting.advance, ()), (hosting.rematch, (bob,)),
    ]:  # fmt: skip
        first, events = action(party.id, *arguments), Event.objects.count()
        assert (action(party.id, *arguments), Event.objects.count()) == (first, events)
    for once in ("room_started", "room_ended", "rematch_made"):
        assert event_types(party).count(once) == 1


def test_a_rematch_has_the_same_terms_people_and_watching_link():
    party = Party(4, chips=7700, rounds=5).start()
    ann, bob, cat, dan = party.players
    assert refusal_of(hosting.rematch, party.id, ann) is refusals.NOT_ENDED
    hosting.remove(party.id, ann, cat)
    hosting.close(party.id, ann)
    protection.take_break(dan, clock.HOUR)
    new, old = room_view(hosting.rematch(party.id, ann), ann), party.view()
    assert [(row["player"], row["chips"]) for row in new["standings"]] == [(ann, 7700), (bob, 7700)]
    assert (new["status"], new["rounds"], new["watch"]) == ("waiting", 5, old["watch"])
    assert (new["previous"], old["rematch"]) == (old["id"], new["id"])


def test_a_break_keeps_a_player_from_making_joining_and_being_seated():
    party, outsider = Party(3), enrol().pk
    for player in (party.players[1], outsider):
        protection.take_break(player, clock.HOUR)
    assert refusal_of(hosting.create, outsider, "classic", 1000, 1).code == "excluded"
    assert refusal_of(hosting.join, party.id, outsider, party.view()["invite"]).code == "excluded"
    assert list(party.start().tables()[0].holders.values()) == party.players[::2]


def test_a_waiting_room_closes_after_a_day_or_when_everyone_has_gone(elapse):
    forgotten, deserted = Party(), Party(1)
    hosting.leave(deserted.id, deserted.host)
    assert deserted.view()["ending"] == "empty"
    elapse(23 * 3600)
    assert forgotten.view()["status"] == "waiting"
    elapse(3601)
    assert (forgotten.view()["status"], forgotten.view()["ending"]) == ("ended", "idle")


def test_an_operator_closes_a_room_with_a_reason():
    party, operator = Party().start(), enrol().pk
    assert refusal_of(hosting.close_as_operator, party.id, operator, " ").code == "bad_input"
    hosting.close_as_operator(party.id, operator, "Abuse")
    assert party.view()["ending"] == "operator"
    assert NotableEvent.objects.get(stream=f"room:{party.id}").type == "room_closed"


def test_the_watchers_of_a_table_are_told_of_an_order_once_it_commits(undone, request):
    party, heard = Party(8).start(), []
    committing.listeners.append(heard.extend)
    request.addfinalizer(committing.listeners.pop)
    with undone():
        hosting.pause(party.id, party.host)
        paused = party.tables()
        assert heard == []
    assert [result.snapshot.table for result in heard] == paused


def test_an_order_that_a_table_refuses_undoes_the_whole_command():
    party = Party(8)
    taken = Command("open", game=models.Game.objects.get(name="classic").current)
    writer.order(f"room-{party.id}-2", taken)
    assert refusal_of(party.start) is ALREADY_OPEN
    assert (party.view()["status"], party.tables()) == ("waiting", [])


def test_no_secret_or_name_is_stored_in_the_ledger():
    party = Party(rounds=None).start()
    view = party.view()
    stored = "".join(Event.objects.values_list("payload", flat=True))
    for private in (view["invite"], view["watch"], view["standings"][0]["name"]):
        assert private not in stored + models.Room.objects.get().state


def test_the_sweep_passes_over_rooms_that_are_waiting_playing_or_ended():
    Party(), Party().start(), Party(rounds=None).start()
    ended = Party().start()
    hosting.close(ended.id, ended.host)
    assert stopped_rooms() == []


def test_a_damaged_room_does_not_stop_the_others(wait, caplog):
    damaged, sound = Party(rounds=1).start(), Party(rounds=1).start()
    wait(16)
    models.Room.objects.filter(id=damaged.id).update(state="{")
    keep_time()
    assert sound.view()["status"] == "ended"
    assert damaged.id in caplog.text


def test_every_refusal_is_translated():
    named = [each for each in vars(refusals).values() if isinstance(each, Refusal)]
    with translation.override("fr"):
        for refusal in [*named, refusals.stack_below(100)]:
            assert refusal.worded(translation.gettext) != refusal.message
