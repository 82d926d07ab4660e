"""A game's stream: its rules, and who changed them and why."""

from typing import ClassVar, assert_never, get_args

from msgspec import Struct
from msgspec.structs import replace

from ledger import sql
from ledger.codec import Codec, encode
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


class GameState(Struct, frozen=True):
    name: str
    number: int = 0
    rules: Rules = Rules()
    retired: bool = False


def game_stream(name: str) -> str:
    return f"game:{name}"


class GameStream(Stream[GameState, AnyEvent]):
    codec = Codec(get_args(AnyEvent))
    head_model = models.Game

    @classmethod
    def blank(cls, name: str, writes: sql.Writes) -> "GameStream":
        return cls(game_stream(name), GameState(name), writes)

    @classmethod
    def load(cls, name: str, writes: sql.Writes) -> "GameStream":
        """Loads a game without locking it. Callers that change a game hold the casino's lock."""
        row = models.Game.objects.filter(name=name).first()
        if row is None:
            return cls.blank(name, writes)
        state = GameState(name, row.number, row.current.rules, row.retired)
        return cls(game_stream(name), state, writes, row.version, bytes(row.hash), row.at)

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
