"""Plays and operates a site until its ledger holds every type of event."""

import random
from itertools import count

from casino.accounts.access import names
from casino.console import inviting
from casino.console.access import staff
from casino.integration import keys, players
from ledger import clock
from ledger.models import Event
from ledger.wallets import commands
from ledger.wallets.stream import WalletStream
from tables import models
from tables.blackjack.rules import Rules
from tables.rooms import bots, hosting, house
from tables.rooms.stream import RoomStream
from tables.rooms.views import room_view
from tables.streams.casino import CasinoStream
from tables.streams.game import GameStream
from tables.streams.table import TableStream
from tables.writing import cashier, operating, protection, transfers
from tests.support.dealers import deal_from, name_rooms
from tests.support.gambler import Gambler
from tests.support.joining import set_joining
from tests.support.party import HouseParty, Party, keep_time
from tests.support.room_table import STACK, RoomTable

ALL_TYPES = {
    kind
    for stream in (TableStream, WalletStream, GameStream, CasinoStream, RoomStream)
    for kind in stream.codec._decoders
}
_RARE_MOVES = {
    "insure": "insurance_taken",
    "pass": "insurance_passed",
    "split": "hand_split",
    "double": "hand_doubled",
    "surrender": "hand_surrendered",
    "hit": "hand_hit",
}


def types_in_ledger():
    return set(Event.objects.values_list("type", flat=True).distinct())


def deal_until_a_decision(gambler, wait):
    while True:
        if gambler.view["phase"] == "shuffling":
            wait(4)
        if gambler.deal(1000)["view"]["phase"] in ("insurance", "playing"):
            return


def use_key(monkeypatch, key):
    """Deals from this key with counted nonces, so that the cards are the same every time."""
    chance = random.Random(21)
    deal_from(monkeypatch, key * 32, lambda: chance.randbytes(16).hex())
    operating.replace_key("The key was lost")


def make_history(wait, monkeypatch):
    use_key(monkeypatch, b"a")
    rules = Rules(decks=2, penetration=30, surrender=True)
    operating.save_game("brisk", rules, None, "Déjà vu \N{PLAYING CARD ACE OF SPADES}")
    operating.open_table("corner", "brisk", None, "A new table")
    ann, bob = Gambler("corner"), Gambler("corner")
    _play_every_move(ann, bob, wait)
    _let_clocks_run_out(ann, bob, wait)
    _operate(ann, bob, wait)
    host_rooms(wait, monkeypatch)
    host_the_houses_weeks(wait)
    play_with_bots(wait, monkeypatch)
    Gambler(game="europeen").play_round()
    alone = Gambler(game="brisk")
    deal_until_a_decision(alone, wait)
    operating.record_restore("From last night's backup")
    deal_until_a_decision(alone, wait)
    use_key(monkeypatch, b"b")
    deal_until_a_decision(alone, wait)


def play_out(party, wait):
    """Lets the clock play a tournament to its end."""
    while party.view()["status"] != "ended":
        wait(21)
        keep_time()


def host_rooms(wait, monkeypatch):
    numbers = count(1)
    name_rooms(monkeypatch, lambda: f"{next(numbers):010}")
    party = Party(rounds=2).start()
    play_out(party, wait)
    hosting.close_as_operator(hosting.rematch(party.id, party.host), None, "A complaint")
    _host_a_room_without_an_end(wait)


def _host_a_room_without_an_end(wait):
    table = RoomTable()
    room, ann, bob = table.room, table.ann.id, table.bob.id
    hosting.renew(room, ann)
    while True:
        wait(4)
        table.deal()
        poorer = [row for row in room_view(room, ann)["standings"] if row["chips"] < STACK]
        if poorer and table.ann.view["phase"] == "playing":
            break
        table.stand()
    hosting.restack(room, ann, poorer[0]["player"])
    table.stand()
    while table.ann.view["phase"] != "playing":
        table.stand()
        wait(4)
        table.deal()
    hosting.join(room, Gambler("classic").id, room_view(room, ann)["invite"])
    hosting.pause(room, ann)
    hosting.resume(room, ann)
    hosting.leave(room, ann)
    hosting.close(room, bob)
    while room_view(room, bob)["status"] != "ended":
        wait(21)
        keep_time()


def host_the_houses_weeks(wait):
    """One week is played, and the next is stopped from repeating and called off."""
    party = HouseParty(3, rounds=1, min_bet=500, name="friday", weekly=True, season="Winter")
    house.order(party.id, "remove", None, "Barred", party.players.pop())
    wait(60)
    keep_time()
    party.deal({party.players[0]: 500})
    play_out(party, wait)
    house.order(house.named("friday"), "stop_repeating", None, "Summer")
    hosting.close_as_operator(house.named("friday"), None, "Summer")


def play_with_bots(wait, monkeypatch):
    monkeypatch.setattr(bots, "random", random.Random(21))
    party = Party(1, rounds=2)
    hosting.add_bots(party.id, party.host, 2)
    party.start()
    while party.view()["status"] != "ended":
        wait(5)
        bots.play()
        keep_time()
    assert [row["rounds_played"] for row in party.view()["standings"] if row["bot"]] == [2, 2]


def _play_every_move(ann, bob, wait):
    while {*_RARE_MOVES.values(), "shuffle_started"} - types_in_ledger():
        ann.bet(1000)
        bob.bet(500, first_spot=4)
        ann.play("deal")
        bob.play("deal")
        while ann.view["phase"] in ("insurance", "playing"):
            for player in (bob, ann):
                view, seen = player.view, types_in_ledger()
                if view["phase"] != "betting" and (legal := view["you"]["legal"]):
                    new = [m for m in _RARE_MOVES if m in legal and _RARE_MOVES[m] not in seen]
                    player.play([*new, "stand" if "stand" in legal else "pass"][0])
        wait(4)


def _let_clocks_run_out(ann, bob, wait):
    ann.play("rebet", client_seed="lucky")
    ann.bet(2000)
    now = clock.now()
    models.Heartbeat(1, now + clock.HOUR, now + 1).save()  # The site has just come back up.
    for _ in range(10):
        wait(21)
    models.Heartbeat.objects.all().delete()


def _operate(ann, bob, wait):
    ann.bet(1000)
    operating.set_table_paused("corner", True, bob.id, "A spill")
    operating.set_table_paused("corner", False, bob.id, "Dry again")
    operating.set_casino_paused(True, None, "Fire drill")
    operating.set_casino_paused(False, None, "All clear")
    operating.save_game("brisk", Rules(decks=2, min_bet=200), None, "Higher stakes")
    operating.void_round("corner", ann.bet(1000)["view"]["round"], bob.id, "A dispute")
    for away in (True, False):
        operating.set_table_closed("corner", away, bob.id, "The season")
        operating.set_game_retired("brisk", away, bob.id, "The season")
    cashier.adjust(ann.id, -ann.wallet_state.balance, bob.id, "A correction", "corner-1")
    cashier.top_up(ann.id, 100)
    transfers.transfer(bob.id, 2500, "in", ann.id)
    transfers.transfer(bob.id, -2500, "out", ann.id)
    protection.set_limits(ann.id, {"daily_stake": 5000}, "player", ann.id)
    protection.take_break(ann.id, clock.HOUR)
    protection.set_suspended(bob.id, True, None, "Under review")
    change_access(ann.id)


def change_access(actor):
    keys.revoke(keys.find(keys.make("shop", ["players"])), actor, "Leaked", sign_out=True)
    staff.set_rights(names.create_staff("leaver"), ["Cashier"], actor, active=False)
    inviting.withdraw(inviting.make(1, 7, actor, "A friend"), actor, "Leaked")
    set_joining("invitation")
    outsider = players.make("outsider")
    protection.set_limits(outsider.pk, {"daily_loss": 500}, "operator", None)
    protection.change(outsider.pk, commands.AssignToKey(("daily_loss",)))
    protection.set_suspended(outsider.pk, True, None, "Asked", "key")
    transfers.transfer(outsider.pk, -100, "all there is", actor, up_to=True)
    players.close(outsider, actor)
