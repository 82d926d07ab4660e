"""A table of a room without an end, and two members who play at it."""

from tables import models
from tables.blackjack.commands import Command
from tables.blackjack.seating import Member, Seating
from tables.writing import writer
from tables.writing.messages import Request
from tests.support.gambler import Gambler

STACK = 500_000


class RoomTable:
    def __init__(self):
        self.room = f"room{models.Table.objects.count()}"
        self.id = f"{self.room}-a"
        self.members = self.ann, self.bob = Gambler(self.id), Gambler(self.id)
        seated = Member(1, self.ann.id, STACK), Member(2, self.bob.id, STACK)
        game = models.Game.objects.get(name="classic").current
        self.order("open", game=game, seating=Seating(self.room, None, seated))

    def order(self, kind, **fields):
        [result] = writer.submit([Request(self.id, Command(kind, **fields))])
        assert result.refusal is None, result.refusal

    def stack_stream(self, member):
        return f"stack:{self.room}:{member.id}"

    def deal(self, cents=1000):
        for spot, member in enumerate(self.members, 1):
            member.bet(cents, first_spot=spot)
        for member in self.members:
            member.play("deal")

    def play_round(self, stack, cents=1000):
        """Ann wins her bet and Bob loses his. `stack` is the fixture. Returns the round's id."""
        stack("TS TH 9D TD 7C 9C")
        self.deal(cents)
        for member in self.members:
            view = member.play("stand")["view"]
        return view["last_round"]
