"""Bots that fill a site with real rounds, at their private tables."""

import random
import secrets
import time
from collections.abc import Callable

from django.db import transaction

from tables import lobby, money, operating, players, scenes
from tables.blackjack.commands import Command
from tables.blackjack.legality import options
from tables.blackjack.refusals import RefusedError, bad_input
from tables.blackjack.rules import CHIP
from tables.blackjack.state import Table
from tables.writing import writer
from tables.writing.messages import Request, Scene

BETS_IN_BANKROLL = 1_000_000


class _Bot:
    """Has a table for each game, and moves on while one shuffles."""

    def __init__(self, player: int, tables: list[str], chance: random.Random) -> None:
        self.player = player
        self.scenes = scenes.read_scenes(tables, [player])
        self._chance = chance
        self._at = chance.choice(tables)

    def request(self, *, may_start: bool) -> Request | None:
        scene = self.scenes[self._at]
        if scene.table.phase == "betting" and not scene.table.spots:
            return self._request(self._bet(scene.table)) if may_start else None
        if scene.table.phase in ("shuffling", "paused"):
            self._at = self._chance.choice(list(self.scenes))
            return Request(scene.table.id)
        return self._request(self._decision(scene))

    def _request(self, command: Command) -> Request:
        return Request(self._at, command)

    def _bet(self, table: Table) -> Command:
        rules, chance = table.game.rules, self._chance
        spots = min(chance.choice((1, 1, 1, 1, 2, 3)), rules.spots_per_player)
        amount = min(max(chance.choice((5, 10, 10, 25, 100)) * CHIP, rules.min_bet), rules.max_bet)
        bets = dict.fromkeys(range(1, spots + 1), amount)
        return Command("bet", self.player, _fresh(), table.version, bets, _fresh())

    def _decision(self, scene: Scene) -> Command:
        table = scene.table
        legal, _ = options(table, self.player, money.funds(scene.purses[self.player], 0))
        play = "deal" if "deal" in legal else self._chance.choice(legal)
        return Command(play, self.player, _fresh(), table.version)


def _fresh() -> str:
    return secrets.token_hex(8)


def play(rounds: int, bot_count: int, on_progress: Callable[[int], object]) -> None:
    games, chance = lobby.games(), random.Random()
    cents = max(*[game.current.rules.min_bet for game in games], 100 * CHIP) * rounds * 24
    bots = []
    for _ in range(bot_count):
        with transaction.atomic():
            player = players.enrol("bot", cents=cents).pk
            tables = [operating.open_private_table(player, game.name) for game in games]
        bots.append(_Bot(player, tables, chance))
    started = ended = 0
    while ended < rounds:
        turns = []
        for bot in bots:
            if request := bot.request(may_start=started < rounds):
                started += request.command is not None and request.command.type == "bet"
                turns.append((bot, request))
        outcomes = writer.submit([request for _, request in turns])
        for (bot, request), outcome in zip(turns, outcomes, strict=True):
            if outcome.refusal or outcome.scene is None:
                raise RefusedError(outcome.refusal or bad_input("no table").refusal)
            ended += any(entry.type == "round_settled" for entry in outcome.entries)
            bot.scenes[request.table] = outcome.scene
        if not any(request.command for _, request in turns):
            time.sleep(0.01)
        on_progress(ended)
