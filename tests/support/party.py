"""A room and its members, driven in this process through the actions that pages and the API use."""

from uuid import uuid4

import pytest

from ledger import clock
from ledger.refusals import RefusedError
from tables import models
from tables.blackjack.commands import Command
from tables.rooms import hosting, house, tasks
from tables.rooms.views import room_view
from tables.writing import writer
from tables.writing.players import enrol


class Party:
    """`players` holds the members' ids, the host's first."""

    def __init__(self, size=2, *, chips=10_000, rounds=3, game="classic"):
        self.host = enrol().pk
        self.players = [self.host]
        self.id = hosting.create(self.host, game, chips, rounds)
        for _ in range(size - 1):
            self.admit()

    def invite(self):
        return self.view()["invite"]

    def admit(self):
        player = enrol().pk
        hosting.join(self.id, player, self.invite())
        self.players.append(player)
        return player

    def start(self):
        hosting.start(self.id, self.host)
        return self

    def view(self, player=None):
        return room_view(self.id, player or self.host)

    def standing(self, player):
        return next(row for row in self.view()["standings"] if row["player"] == player)

    def tables(self):
        return [row.current for row in models.Table.objects.filter(book=self.id).order_by("id")]

    def table_of(self, player):
        return next(table for table in self.tables() if table.seating.member(player))

    def play(self, player, kind, bets=None):
        table = self.table_of(player)
        writer.order(table.id, Command(kind, player, uuid4().hex, table.version, bets))

    def deal(self, bets):
        """Each of these players bets that many cents, and is ready."""
        for player, cents in bets.items():
            self.play(player, "bet", {self.table_of(player).seating.member(player).spot: cents})
        for player in bets:
            self.play(player, "deal")

    def play_round(self, bets):
        """They bet, and stand on their first two cards. The dealer must not show an ace."""
        self.deal(bets)
        for player in bets:
            self.play(player, "stand")


class HouseParty(Party):
    """One of the house's tournaments, which starts in `seconds`. `terms` go to `house.make`."""

    def __init__(self, size=2, *, seconds=60, chips=10_000, rounds=3, game="classic", **terms):
        starts_at = clock.now() + seconds * clock.SECOND
        self.id = house.make("Friday night", game, chips, rounds, starts_at, **terms)
        self.players = []
        for _ in range(size):
            self.admit()

    def invite(self):
        return room_view(self.id, None, watching=True)["invite"]

    def start(self):
        house.order(self.id, "start", None, "Everyone is here")
        return self

    def view(self, player=None):
        return room_view(self.id, player or next(iter(self.players), None))


def keep_time():
    """Does for the rooms what Celery would."""
    tasks.advance_rooms(tasks.stopped_rooms())
    tasks.patrol_rooms()


def refusal_of(action, *arguments):
    with pytest.raises(RefusedError) as raised:
        action(*arguments)
    return raised.value.refusal
