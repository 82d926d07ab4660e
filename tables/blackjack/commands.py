"""What players, operators, rooms and the clock may ask of a table."""

from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from ledger.refusals import bad_input, gettext_noop
from tables.blackjack.rules import Game
from tables.blackjack.seating import Seating

Betting = Literal["bet", "rebet", "deal"]
Answer = Literal["insure", "pass"]
Move = Literal["hit", "stand", "double", "split", "surrender"]
Play = Literal[Betting, Answer, Move]
Order = Literal["open", "time_out", "restart_clock", "change_game", "pause", "resume", "void"]
RoomOrder = Literal["seat", "unseat", "restack", "go_on"]
# A table is `closed` by an operator or its room, and `retired` when its game is.
Closure = Literal["closed", "retired"]
Scope = Literal["table", "casino", "room", Closure]

BETTING: tuple[Betting, ...] = get_args(Betting)
ANSWERS: tuple[Answer, ...] = get_args(Answer)
MOVES: tuple[Move, ...] = get_args(Move)
CLOSURES: frozenset[Scope] = frozenset(get_args(Closure))


class Command(Struct, frozen=True, omit_defaults=True, gc=False):
    """A command is stored in the first event that it causes, so an audit can decide it again."""

    type: Literal[Play, Order, RoomOrder]
    actor: int | None = None  # None if the site itself or its command line gave the command.
    id: str | None = None
    version: int | None = None
    bets: dict[int, int] | None = None
    client_seed: str = ""
    reason: str | None = None
    game: Game | None = None
    owner: int | None = None
    scope: Scope = "table"
    round: int | None = None
    seating: Seating | None = None
    player: int | None = None  # The member whom a room's order concerns.
    stack: int | None = None

    @property
    def sets_shared_game(self) -> bool:
        """Whether the command gives a game to one of the lobby's shared tables."""
        return self.game is not None and self.owner is None and self.seating is None


class SentCommand(Struct, forbid_unknown_fields=True, gc=False):
    # The patterns end in \Z because $ would accept a final newline.
    id: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{1,64}\Z")]
    version: Annotated[int, Meta(ge=0, le=2**53)]
    type: Play
    bets: Annotated[dict[int, int], Meta(max_length=64)] | None = None
    client_seed: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{0,64}\Z")] | None = None


_decode = msgspec.json.Decoder(SentCommand).decode


def parse_command(text: bytes | str, player: int) -> Command:
    """Checks the shape of a command as a player sends it."""
    try:
        sent = _decode(text)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise bad_input(error) from error
    if (sent.type == "bet") != (sent.bets is not None):
        raise bad_input(
            gettext_noop("`bets` is required with the type `bet`, and allowed with no other")
        )
    if sent.client_seed is not None and sent.type not in ("bet", "rebet"):
        raise bad_input(gettext_noop("`client_seed` goes only with the types `bet` and `rebet`"))
    return Command(sent.type, player, sent.id, sent.version, sent.bets, sent.client_seed or "")
