"""A game's stream: its rules, and who changed them and why."""

from collections.abc import Collection
from typing import ClassVar, Self, assert_never, get_args

from msgspec import Struct
from msgspec.structs import replace

from ledger import sql
from ledger.codec import Codec, encode
from ledger.models import NotableEvent
from ledger.refusals import RefusedError, already, bad_input
from ledger.stream import Stream
from tables import models
from tables.blackjack.rules import Rules


class Event(Struct):
    type: ClassVar[str]
    rules: Rules
    actor: int | None
    reason: str


class GameCreated(Event):
    type: ClassVar[str] = "game_created"
    number: int


class RulesChanged(Event):
    type: ClassVar[str] = "rules_changed"
    before: Rules


class GameRetired(Event):
    type: ClassVar[str] = "game_retired"


class GameReinstated(Event):
    type: ClassVar[str] = "game_reinstated"


AnyEvent = GameCreated | RulesChanged | GameRetired | GameReinstated


class SaveRules(Struct):
    rules: Rules
    actor: int | None
    reason: str
    spots: int  # The number of spots at the largest table that will play by the rules.
    games_made: int


class SetRetired(Struct):
    retired: bool
    actor: int | None
    reason: str
    games_offered: int


class GameState(Struct, frozen=True):
    name: str
    number: int = 0
    rules: Rules = Rules()
    retired: bool = False


def game_stream(name: str) -> str:
    return f"game:{name}"


def same_rules_as() -> dict[tuple[str, int], int]:
    """For each version that only retired or reinstated a game, the version that set its rules."""
    rows = NotableEvent.objects.filter(type__in=(GameRetired.type, GameReinstated.type))
    earlier: dict[tuple[str, int], int] = {}
    for stream, version in sorted(rows.values_list("stream", "version")):
        name = stream.removeprefix("game:")
        earlier[name, version] = earlier.get((name, version - 1), version - 1)
    return earlier


class GameStream(Stream[GameState, AnyEvent]):
    codec = Codec(get_args(AnyEvent))
    head_model = models.Game

    @classmethod
    def blank(cls, key: str, writes: sql.Writes) -> Self:
        return cls(game_stream(key), GameState(key), writes)

    @classmethod
    def load(cls, keys: Collection[str], writes: sql.Writes, *, lock: bool) -> dict[str, Self]:
        """No row is locked, because a game changes only under the casino's lock."""
        games = {}
        for row in models.Game.objects.filter(name__in=keys):
            state = GameState(row.name, row.number, row.current.rules, row.retired)
            head = row.version, bytes(row.hash), row.at
            games[row.name] = cls(game_stream(row.name), state, writes, *head)
        return games

    def decide(self, command: SaveRules | SetRetired, now: int) -> list[AnyEvent]:
        state, why = self.state, (command.actor, command.reason)
        if isinstance(command, SetRetired):
            if state.retired == command.retired:
                how = "already" if state.retired else "not"
                raise RefusedError(already(f"That game is {how} retired."))
            if command.retired and command.games_offered == 1:
                raise bad_input("the last game cannot be retired; pause the casino instead")
            return [(GameRetired if command.retired else GameReinstated)(state.rules, *why)]
        if self.version and command.rules == state.rules:
            raise RefusedError(already("Those are the rules already."))
        command.rules.require_room_for(command.spots)
        if self.version:
            return [RulesChanged(command.rules, *why, state.rules)]
        return [GameCreated(command.rules, *why, command.games_made + 1)]

    def evolve(self, event: AnyEvent, at: int) -> GameState:
        match event:
            case GameCreated():
                return replace(self.state, number=event.number, rules=event.rules)
            case RulesChanged():
                return replace(self.state, rules=event.rules)
            case GameRetired() | GameReinstated():
                return replace(self.state, retired=isinstance(event, GameRetired))
        assert_never(event)

    def project(self, event: Event) -> None:
        self.mark_notable(event.type)

    def head_values(self) -> sql.Values:
        state = self.state
        return state.name, state.number, encode(state.rules).decode(), state.retired
