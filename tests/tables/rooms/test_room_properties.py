"""Members, hosts, operators and the clock act at random. Chips are conserved, and the room ends."""

import random
from collections import Counter
from contextlib import suppress

import pytest
from django.core.management import call_command

from ledger import clock, store
from ledger.models import Stack, Wallet
from ledger.refusals import RefusedError
from tables import models
from tables.blackjack.rules import Rules
from tables.rooms import hosting
from tables.rooms.commands import facts_of
from tables.rooms.stream import read_room
from tables.streams.table import TableStream
from tables.writing import operating, protection
from tests.support.dealers import deal_from, name_rooms
from tests.support.party import Party, keep_time

pytestmark = pytest.mark.sqlite_only

STEPS, CHIPS = 120, 600


@pytest.fixture
def chance(request, monkeypatch, db):
    """The seed also chooses the cards, so that a failure can be played again."""
    chance = random.Random(request.node.callspec.params["seed"])
    deal_from(monkeypatch, chance.randbytes(32), lambda: chance.randbytes(16).hex())
    operating.replace_key("test")
    name_rooms(monkeypatch, lambda: chance.randbytes(5).hex())
    return chance


def play(chance, party):
    table = chance.choice(party.tables())
    if table.turn:
        party.play(
            table.turn[0].player, chance.choice(["stand", "stand", "hit", "double", "split"])
        )
    elif table.stage == "insurance":
        party.play(chance.choice(table.spots).player, chance.choice(["insure", "pass"]))
    else:
        keen = [member for member in table.members_in if chance.random() < 0.9]
        party.deal({m.player: 100 * chance.randint(1, m.stack // 100) for m in keen})


def interfere(chance, party):
    host, someone = party.view()["host"], chance.choice(party.players)
    table = chance.choice(party.tables())
    chance.choice([
        lambda: operating.void_round(table.id, table.round, None, "test"),
        lambda: hosting.remove(party.id, host, someone),
        lambda: hosting.leave(party.id, someone),
        lambda: protection.take_break(someone, clock.MINUTE),
        lambda: hosting.hand_over(party.id, host, someone),
        lambda: hosting.pause(party.id, host),
        lambda: hosting.restack(party.id, host, someone),
        lambda: hosting.join(party.id, someone, party.view(host)["invite"] or ""),
    ])()  # fmt: skip


def act(chance, party, wait):
    roll = chance.random()
    try:
        if roll < 0.5:
            play(chance, party)
        elif roll < 0.62:
            wait(chance.choice([4, 16, 21]))
        elif roll < 0.77:
            keep_time()
        elif roll < 0.85:
            hosting.resume(party.id, party.view()["host"])
        else:
            interfere(chance, party)
    except RefusedError as error:
        # These two would mean that a table turned down an order that its room had decided on.
        if error.refusal.code in ("bad_input", "unavailable"):
            raise


def check_book(party):
    """Each stack is what the room gave and took, plus what its player won in ended rounds."""
    expected, seated = Counter(), Counter()
    for table in party.tables():
        seated.update({member.player: member.stack for member in table.seating.members})
        for entry in store.read(f"table:{table.id}"):
            if entry.type.startswith("member_"):
                event = TableStream.codec.decode(entry.type, entry.payload)
                expected[event.player] += event.amount
    for seat in models.Seat.objects.filter(book=party.id):
        expected[seat.player_id] += seat.net
    rows = Stack.objects.filter(book=party.id)
    assert expected == seated == Counter({row.player_id: row.balance + row.held for row in rows})
    assert set(Wallet.objects.values_list("balance", "held")) == {(100_000, 0)}


def check_standings(party):
    standings, room = party.view()["standings"], read_room(party.id)

    def merit(row):
        played = row["player"] in room.present and row["rounds_played"] > 0
        return played or not room.rounds, row["chips"]

    for row in standings:
        assert row["place"] == 1 + sum(merit(other) > merit(row) for other in standings)
        if room.rounds:
            won = sum(
                models.Seat.objects.filter(player=row["player"]).values_list("net", flat=True)
            )
            assert row["chips"] == (CHIPS + won if row["player"] in room.present else 0)


def check_last_round_is_played_together(party):
    tables = [table for table in party.tables() if facts_of(table).players_in]
    if any(table.seating.rounds_left == 1 and table.stage != "ended" for table in tables):
        assert max(table.seating.rounds_left for table in tables) == 1


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_chips_are_conserved_and_every_room_ends(seed, chance, wait, elapse, caplog):
    rules = Rules(shuffle_seconds=chance.choice([0, 3]), penetration=chance.choice([0, 50]))
    operating.save_game("random", rules, None, "test")
    rounds = None if seed % 4 == 3 else chance.randint(1, 6)
    party = Party(chance.choice([2, 4, 9, 15]), chips=CHIPS, rounds=rounds, game="random").start()
    for step in range(STEPS):
        if party.view()["status"] == "ended":
            break
        act(chance, party, wait)
        check_last_round_is_played_together(party)
        if step % 30 == 0:
            check_book(party)
    with suppress(RefusedError):
        hosting.resume(party.id, party.view()["host"])
    # From here no one does anything. Only a room without an end needs an idle hour.
    for _ in range(60):
        if party.view()["status"] != "ended":
            elapse(21 if rounds else 400)
    assert party.view()["status"] == "ended"
    assert rounds is None or party.view()["ending"] != "idle"
    check_book(party)
    check_standings(party)
    assert not Stack.objects.exclude(held=0).exists()
    assert not caplog.records
    view = party.view()
    call_command("audit")
    call_command("rebuild")
    assert party.view() == view
