"""Every table of events or commands is complete. mypy checks the dispatches that are a `match`."""

from typing import ClassVar, get_args

import pytest

from casino.console.queries import significant
from casino.management.commands.odds import COLOURS
from ledger.sql import Writes
from ledger.wallets import events as wallet
from ledger.wallets.stream import WalletStream
from tables.blackjack import events as table
from tables.blackjack import evolve
from tables.blackjack.commands import ANSWERS, MOVES, Command, Order, Play
from tables.blackjack.decide import decide
from tables.blackjack.odds.chart import LETTERS
from tables.blackjack.odds.rulebook import _PLAINEST_FIRST
from tables.blackjack.record import MOVE_OF
from tables.blackjack.state import Table
from tables.pages.controls import CONTROLS
from tables.rooms import events as room
from tables.rooms.stream import RoomStream
from tables.streams import casino, game, money
from tables.streams.table import TableStream
from tables.wording import names


def types_in(module):
    kinds = [each for each in vars(module).values() if isinstance(each, type)]
    return {kind.type for kind in kinds if issubclass(kind, module.Event) and "type" in vars(kind)}


@pytest.mark.parametrize(
    ("module", "stream"),
    [
        (table, TableStream),
        (wallet, WalletStream),
        (game, game.GameStream),
        (casino, casino.CasinoStream),
        (room, RoomStream),
    ],
)
def test_every_event_can_be_decoded(module, stream):
    assert types_in(module) == set(stream.codec._decoders)


def test_every_table_event_is_folded_and_each_with_chips_reaches_a_wallet():
    assert set(evolve._STEPS) == set(table.EVENTS)
    for kind in table.EVENTS:
        has_chips = bool({"amount", "paid"} & set(kind.__struct_fields__))
        assert issubclass(kind, money.Paying) == has_chips, kind.type


def test_every_play_has_a_control_and_every_move_an_event_and_a_name():
    assert {each.play for group in CONTROLS.values() for each in group} >= set(get_args(Play)) - {
        "bet"
    }
    assert set(MOVE_OF.values()) == {*ANSWERS, *MOVES}
    assert set(LETTERS) == set(COLOURS) == set(_PLAINEST_FIRST) == set(MOVES) <= set(names.MOVES)


def test_the_console_lists_every_event_that_is_not_play():
    orders = set(get_args(Order)) - {"time_out", "restart_clock"}
    # These are listed from the console's own records, which have their reasons.
    logged = (
        casino.ApiKeyRevoked,
        casino.RightsChanged,
        casino.SiteInvitationWithdrawn,
        casino.JoiningChanged,
    )
    listed = types_in(casino) - {kind.type for kind in logged}
    assert set(significant._FLOOR_ACTIONS) == listed | types_in(game) | orders


def test_a_new_casino_event_does_not_end_a_pause():
    class Repainted(casino.Event):
        type: ClassVar[str] = "repainted"

    stream = casino.CasinoStream.blank(casino.CASINO, Writes())
    stream.append(casino.CasinoPaused(None, "Closed for the night"), 1)
    with pytest.raises(AssertionError):
        stream.append(Repainted(None, "A new colour"), 2)
    assert stream.state.paused


def test_a_new_kind_of_play_is_not_taken_for_another():
    with pytest.raises(AssertionError):
        decide(Table("corner", stage="betting"), Command("tip", 1, version=0), 0, None)
