"""A table of a room without an end, and two members who play at it."""

from tables.blackjack.commands import Command
from tables.rooms import hosting
from tables.rooms.state import table_id
from tables.rooms.views import room_view
from tables.writing import writer
from tables.writing.messages import Request
from tests.support.gambler import Gambler

STACK = 500_000


class RoomTable:
    def __init__(self):
        self.members = self.ann, self.bob = Gambler("classic"), Gambler("classic")
        self.room = hosting.create(self.ann.id, "classic", STACK, None)
        self.id = self.ann.table = self.bob.table = table_id(self.room, 1)
        hosting.join(self.room, self.bob.id, room_view(self.room, self.ann.id)["invite"])
        hosting.start(self.room, self.ann.id)

    def order(self, kind, **fields):
        """Gives the table an order behind its room's back, which an audit would report."""
        [result] = writer.submit([Request(self.id, Command(kind, **fields))])
        assert result.refusal is None, result.refusal

    def stack_stream(self, member):
        return f"stack:{self.room}:{member.id}"

    def deal(self, cents=1000):
        for spot, member in enumerate(self.members, 1):
            member.bet(cents, first_spot=spot)
        for member in self.members:
            member.play("deal")

    def stand(self):
        """Plays the dealt cards out, whatever they are."""
        while self.ann.view["phase"] in ("insurance", "playing"):
            for member in self.members:
                for move in {"pass", "stand"}.intersection(member.view["you"]["legal"]):
                    member.play(move)

    def play_round(self, stack, cents=1000):
        """Ann wins her bet and Bob loses his. `stack` is the fixture. Returns the round's id."""
        stack("TS TH 9D TD 7C 9C")
        self.deal(cents)
        for member in self.members:
            view = member.play("stand")["view"]
        return view["last_round"]
