"""A player who goes through the real write path, in the test's own process."""

import json
import uuid

from ledger.codec import encode, published
from ledger.wallets.stream import read_wallet_state
from tables.api import replies
from tables.blackjack.commands import parse_command
from tables.reading import snapshots
from tables.writing import operating, players, writer
from tables.writing.messages import Request
from tables.writing.visiting import visit


def plain(data):
    return json.loads(encode(data))


class Gambler:
    def __init__(self, table=None, game="classic", **enrolment):
        """Enrols a player who sits at `table`, or else at their private table for `game`."""
        self.player = players.enrol("player", **enrolment)
        self.id = self.player.pk
        self.table = table or operating.open_private_table(self.id, game)

    @property
    def view(self):
        return plain(snapshots.view(visit(self.table, self.id), self.id))

    @property
    def wallet_state(self):
        return read_wallet_state(self.id)

    def request(self, kind, **fields):
        sent = {"id": uuid.uuid4().hex, "type": kind} | fields
        if "version" not in sent:
            sent["version"] = self.view["version"]
        return Request(self.table, parse_command(json.dumps(sent), self.id))

    def submit(self, request):
        """Sends a request to the writer, and returns the reply as the API would give it."""
        [result] = writer.submit([request])
        view = result.snapshot and snapshots.view(result.snapshot, self.id)
        events = published(result.entries)
        return plain(replies.reply(request.command.id, events, result.refusal, view))

    def send(self, kind, **fields):
        return self.submit(self.request(kind, **fields))

    def refusal(self, kind, **fields):
        return self.send(kind, **fields)["error"]["code"]

    def play(self, *kinds, **fields):
        """Sends commands that must be accepted, and returns the last reply."""
        for kind in kinds:
            reply = self.send(kind, **fields)
            assert "error" not in reply, reply["error"]
        return reply

    def bet(self, *amounts, first_spot=1):
        return self.play("bet", bets=dict(enumerate(amounts or [1000], first_spot)))

    def deal(self, *amounts):
        self.bet(*amounts)
        return self.play("deal")

    def play_round(self, *amounts):
        """Plays one round at a private table whatever the cards, and returns its id."""
        view = self.deal(*amounts)["view"]
        while view["phase"] in ("insurance", "playing"):
            view = self.play("pass" if view["phase"] == "insurance" else "stand")["view"]
        return view["last_round"]


def event_types(reply):
    return [event["type"] for event in reply["events"]]
