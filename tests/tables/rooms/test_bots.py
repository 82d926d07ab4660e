"""Bots as members of a room, with the sweep and their task run by hand."""

import pytest
from django.core.management import call_command

from casino.celery import BOTS_QUEUE, app
from ledger import store
from ledger.models import Player, Wallet
from tables import models
from tables.blackjack.rules import Rules
from tables.coaching import stored_odds
from tables.rooms import bot_accounts, hosting, refusals, tasks
from tables.rooms.stream import read_room
from tables.streams.table import TableStream, table_stream
from tables.writing import operating, protection
from tests.support.party import Party, keep_time, refusal_of


def with_bots(count, size=1, **terms):
    party = Party(size, **terms)
    hosting.add_bots(party.id, party.host, count)
    return party


def bots_of(party):
    return [row["player"] for row in party.view()["standings"] if row["bot"]]


def commands_of(party, player):
    entries = store.read(table_stream(party.table_of(player).id))
    events = [TableStream.codec.decode(each.type, each.payload) for each in entries]
    return [each.command for each in events if each.command and each.command.actor == player]


@pytest.fixture
def think(elapse):
    """Gives the bots so many turns, a second apart."""

    def think(turns=1):
        for _ in range(turns):
            elapse(1)
            tasks.play_bots()

    return think


@pytest.mark.slow
def test_bots_play_a_tournament_of_two_tables_out_and_it_audits(think, ready_database):
    party = with_bots(7, rounds=2).start()
    for _ in range(200):
        if party.view()["status"] == "ended":
            break
        think()
    view = party.view()
    assert view["ending"] == "last_round"
    played = {row["player"]: row["rounds_played"] for row in view["standings"]}
    assert played == dict.fromkeys(bots_of(party), 2) | {party.host: 0}
    assert {c.client_seed for bot in bots_of(party) for c in commands_of(party, bot)} == {""}
    assert set(Wallet.objects.filter(player__is_bot=True).values_list("balance", "held")) == {
        (0, 0)
    }
    call_command("audit", verbosity=0)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("rules", [Rules(), Rules(decks=3)])
def test_a_bot_pauses_and_then_follows_the_chart_even_without_stored_odds(think, stack, rules):
    operating.save_game("cup", rules, None, "test")
    assert bool(stored_odds.kept_odds([rules])) == (rules == Rules())
    party = with_bots(1, game="cup").start()
    [bot] = bots_of(party)
    stack("TS TH 9D TD 3C 7C 5H TC")  # The bot has 13 against a 9, and draws to 18.
    party.deal({party.host: 100})
    tasks.play_bots()
    assert commands_of(party, bot) == []
    think(2)
    party.play(party.host, "stand")
    think(2)
    assert [each.type for each in commands_of(party, bot)] == ["bet", "deal", "hit", "stand"]


@pytest.mark.sqlite_only
def test_bets_vary_within_the_limits(think):
    party = with_bots(34, chips=100_000).start()
    think()
    bets = {
        c.bets.popitem()[1] for bot in bots_of(party) for c in commands_of(party, bot) if c.bets
    }
    assert len(bets) > 1
    assert bets <= {5000, 10_000, 15_000}


def test_bots_wait_through_a_pause_and_then_play_on(think):
    party = with_bots(2).start()
    hosting.pause(party.id, party.host)
    think()
    assert party.tables()[0].spots == ()
    hosting.resume(party.id, party.host)
    think()
    assert [spot.ready for spot in party.tables()[0].spots] == [True, True]


def test_without_an_end_bots_bet_only_while_a_person_does(think, elapse):
    busy, abandoned = (with_bots(8, rounds=None).start() for _ in range(2))
    busy.deal({busy.host: 100})
    think()
    assert all(commands_of(busy, bot) for bot in bots_of(busy))
    assert not any(commands_of(abandoned, bot) for bot in bots_of(abandoned))
    elapse(3601)
    assert abandoned.view()["ending"] == "idle"


def test_a_bot_never_hosts_and_a_room_closes_when_its_last_person_goes():
    party = with_bots(2)
    friend = party.admit()
    to_a_bot = party.id, party.host, bots_of(party)[0]
    assert refusal_of(hosting.hand_over, *to_a_bot) is refusals.BOT_AS_HOST
    hosting.leave(party.id, party.host)
    assert read_room(party.id).host == friend
    hosting.leave(party.id, friend)
    assert read_room(party.id).ending == "empty"


def test_a_tournament_ends_when_its_last_person_is_out_and_a_rematch_has_bots(think, stack):
    party = with_bots(2).start()
    stack("TS TH TC 9D 7D QC KC TD")  # The host has 17 against 19, and the bots have 20.
    party.deal({party.host: 10_000})
    think()
    party.play(party.host, "stand")
    think(2)
    keep_time()
    assert (party.view()["status"], party.view()["ending"]) == ("ended", "only_bots")
    rematch = read_room(hosting.rematch(party.id, party.host))
    assert (rematch.people, len(rematch.bots)) == ([party.host], 2)


def test_only_the_host_of_a_waiting_room_with_enough_seats_adds_bots():
    party = with_bots(2, size=2)
    assert refusal_of(hosting.add_bots, party.id, party.players[1], 1) is refusals.NOT_HOST
    assert refusal_of(hosting.add_bots, party.id, party.host, 67) is refusals.TOO_MANY_BOTS
    party.start()
    assert refusal_of(hosting.add_bots, party.id, party.host, 1) is refusals.TOO_LATE_FOR_BOTS
    hosting.add_bots(party.id, party.host, 2, up_to=True)
    assert len(bots_of(party)) == Player.objects.filter(is_bot=True).count() == 2


def test_accounts_are_reused_when_free_and_shared_only_when_there_may_be_no_more(monkeypatch):
    monkeypatch.setattr(bot_accounts, "_NAMES", bot_accounts._NAMES[:4])
    first, second = with_bots(2), with_bots(1)
    assert set(bots_of(first)).isdisjoint(bots_of(second))
    hosting.close(first.id, first.host)
    assert bots_of(with_bots(2)) == bots_of(first)
    assert len(bots_of(with_bots(3))) == 3
    assert Player.objects.filter(is_bot=True).count() == 4


def test_a_suspended_bot_leaves_and_is_not_used_again():
    party = with_bots(1)
    [bot] = bots_of(party)
    protection.set_suspended(bot, True, None, "test")
    keep_time()
    hosting.add_bots(party.id, party.host, 1)
    assert len(bots_of(party)) == 1
    assert models.Member.objects.get(room=party.id, player=bot).presence == "left"


@pytest.mark.sqlite_only
def test_bots_have_a_queue_of_their_own():
    task = app.conf.beat_schedule["bots"]["task"]
    assert app.amqp.router.route({}, task)["queue"].name == BOTS_QUEUE
