"""Games, their rules and their returns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import msgspec
from django.shortcuts import get_object_or_404
from msgspec import UNSET, Struct, UnsetType
from rest_framework.request import Request
from rest_framework.response import Response

from casino.integration.api.base import OperatorEndpoint
from casino.integration.api.floor.parameters import Change
from ledger.refusals import bad_input, unless_already_so
from tables import models
from tables.api.base import body
from tables.api.schema import described
from tables.blackjack.rules import NEW_GAME, PRIVATE_SPOTS, Rules
from tables.coaching import stored_odds
from tables.reading import lobby
from tables.writing import operating

if TYPE_CHECKING:
    SomeRules = Struct
else:
    SomeRules = msgspec.defstruct(
        "SomeRules",
        [(rule.name, rule.type | UnsetType, UNSET) for rule in msgspec.structs.fields(Rules)],
        forbid_unknown_fields=True,
    )


class RulesChange(Change):
    """A rule that is left out stays as it is, or has its default in a new game."""

    rules: SomeRules


class RetiredChange(Change):
    retired: bool


class OddsQuestion(Struct, forbid_unknown_fields=True):
    """A rule that is left out has its default."""

    rules: SomeRules


class OddsAnswer(TypedDict):
    rules: Rules
    return_percent: float


class FloorGame(TypedDict):
    """`return_percent` is basic strategy's, and is null until it has been worked out."""

    name: str
    revision: int
    retired: bool
    rules: Rules
    return_percent: float | None


class FloorGames(TypedDict):
    """`damaged` names the games that are left out because their rules cannot be read."""

    results: list[FloorGame]
    damaged: list[str]
    next: None


def _shown(rows: Sequence[models.Game]) -> list[FloorGame]:
    rules = [row.current.rules for row in rows]
    odds = stored_odds.kept_odds(rules)
    return [
        FloorGame(
            name=row.name,
            revision=row.version,
            retired=row.retired,
            rules=its_rules,
            return_percent=odds[its_rules].return_percent if its_rules in odds else None,
        )
        for row, its_rules in zip(rows, rules, strict=True)
    ]


def _found(name: str) -> models.Game:
    return operating.readable(get_object_or_404(models.Game, name=name))


def _answer(name: str) -> Response:
    return Response(_shown([_found(name)])[0])


def _with(rules: Rules, some: SomeRules) -> Rules:
    given: dict[str, Any] = msgspec.to_builtins(some)
    try:
        return Rules(**msgspec.structs.asdict(rules) | given)
    except ValueError as error:
        raise bad_input(error) from error


class GamesEndpoint(OperatorEndpoint):
    scope = "floor:read"

    @described("list_floor_games", FloorGames)
    def get(self, request: Request) -> Response:
        """Every game, retired ones included."""
        sound = [game for game in lobby.all_games() if not game.is_damaged]
        return Response(FloorGames(results=_shown(sound), damaged=lobby.damaged_games(), next=None))


class GameEndpoint(OperatorEndpoint):
    scope = "floor:read"

    @described("get_floor_game", FloorGame)
    def get(self, request: Request, game: str) -> Response:
        """One game."""
        return _answer(game)


class RulesEndpoint(OperatorEndpoint):
    scope = "floor:write"

    @described("set_game_rules", FloorGame, RulesChange)
    def put(self, request: Request, game: str) -> Response:
        """Changes a game's rules or, with `seen` 0, creates it."""
        sent = body(request, RulesChange)
        rules = _with(_found(game).current.rules if sent.seen else NEW_GAME, sent.rules)
        with unless_already_so():
            operating.save_game(game, rules, self.actor, sent.reason, sent.seen)
        return _answer(game)


class RetiredEndpoint(OperatorEndpoint):
    scope = "floor:write"

    @described("set_game_retired", FloorGame, RetiredChange)
    def put(self, request: Request, game: str) -> Response:
        """Retires a game, which closes its tables, or reinstates it."""
        sent, name = body(request, RetiredChange), _found(game).name
        with unless_already_so():
            operating.set_game_retired(name, sent.retired, self.actor, sent.reason, sent.seen)
        return _answer(game)


class OddsEndpoint(OperatorEndpoint):
    scope = "floor:write"

    @described("calculate_odds", OddsAnswer, OddsQuestion)
    def post(self, request: Request) -> Response:
        """What some rules would return to basic strategy. It takes seconds, and saves no game."""
        rules = _with(NEW_GAME, body(request, OddsQuestion).rules)
        rules.require_room_for(PRIVATE_SPOTS)
        odds = stored_odds.get_or_calculate(rules)
        return Response(OddsAnswer(rules=rules, return_percent=odds.return_percent))
