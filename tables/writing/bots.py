"""Bots that fill a site with real rounds, at their private tables."""

import random
import secrets
import time
from collections.abc import Callable
from functools import cache

from ledger.refusals import RefusedError
from tables.blackjack.commands import Command, Play
from tables.blackjack.legality import options
from tables.blackjack.odds.edge import odds_for
from tables.blackjack.odds.strategy import Strategy
from tables.blackjack.refusals import PAUSED
from tables.blackjack.rules import CHIP, Rules
from tables.blackjack.state import Table
from tables.coaching import stored_odds
from tables.reading import lobby, snapshots
from tables.reading.snapshots import TableSnapshot
from tables.streams import money
from tables.writing import cashier, operating, players
from tables.writing.messages import Request
from tables.writing.pacing import giving_way, submit_in_steps

MOST_MISTAKES = 0.15  # The share of decisions that the worst of bots takes at random.


class Bot:
    """A player with a private table for each game, who picks a table at random at each shuffle."""

    def __init__(
        self,
        player: int,
        tables: list[str],
        strategy: Callable[[Rules], Strategy],
        chance: random.Random,
    ) -> None:
        self._strategy = strategy
        self.player = player
        self.snapshots = snapshots.read_snapshots(tables, [player])
        self.balance = self._bankroll = self.snapshots[tables[0]].wallet_states[player].balance
        self._chance = chance
        self._at = chance.choice(tables)
        self._mistake_rate = chance.uniform(0, MOST_MISTAKES)

    def request(self, *, may_start: bool) -> Request | None:
        snapshot = self.snapshots[self._at]
        if self.balance < self._bankroll // 4:
            self.balance = cashier.welcome(self.player, self._bankroll).balance
        if snapshot.table.phase == "betting" and not snapshot.table.spots:
            return self._request(self._bet(snapshot.table)) if may_start else None
        if snapshot.table.phase == "shuffling":
            self._at = self._chance.choice(list(self.snapshots))
            return Request(snapshot.table.id)
        return self._request(self._decision(snapshot))

    def _request(self, command: Command) -> Request:
        return Request(self._at, command)

    def _bet(self, table: Table) -> Command:
        rules, chance = table.game.rules, self._chance
        spots = min(chance.choice((1, 1, 1, 1, 2, 3)), rules.spots_per_player)
        amount = min(max(chance.choice((5, 10, 10, 25, 100)) * CHIP, rules.min_bet), rules.max_bet)
        bets = dict.fromkeys(range(1, spots + 1), amount)
        return Command("bet", self.player, _random_text(), table.version, bets, _random_text())

    def _decision(self, snapshot: TableSnapshot) -> Command:
        table = snapshot.table
        legal, _ = options(table, self.player, money.funds(snapshot.wallet_states[self.player], 0))
        if "deal" in legal:
            play: Play = "deal"
        elif self._chance.random() < self._mistake_rate:
            play = self._chance.choice(legal)
        else:
            play = self._strategy(table.game.rules).play(table, legal)
        return Command(play, self.player, _random_text(), table.version)


def _is_bet(request: Request) -> bool:
    return request.command is not None and request.command.type == "bet"


def _random_text() -> str:
    return secrets.token_hex(8)


def play(rounds: int, bot_count: int, on_progress: Callable[[int], object]) -> None:
    play_with(enrol(bot_count, rounds // bot_count), rounds, on_progress)


def enrol(bot_count: int, rounds_each: int) -> list[Bot]:
    games, chance = lobby.games(), random.Random()
    largest_bet = max(*[game.current.rules.min_bet for game in games], 100 * CHIP)
    # This is enough for a long run of losses. A bot that still runs low is given more.
    cents = largest_bet * (50 + rounds_each // 20)
    strategy = cache(lambda rules: stored_odds.get_or_calculate(rules, odds_for).strategy)
    bots = []
    for _ in range(bot_count):
        with giving_way():
            player = players.enrol("bot", cents=cents).pk
        tables = {lobby.private_table_id(player, game): game for game in games}
        openings = [Request(t, operating.private_opening(player, g)) for t, g in tables.items()]
        for result in submit_in_steps(openings):
            if result.refusal:
                raise RefusedError(result.refusal)
        bots.append(Bot(player, list(tables), strategy, chance))
    return bots


def play_with(bots: list[Bot], rounds: int, on_progress: Callable[[int], object]) -> None:
    started = ended = 0
    while ended < rounds:
        turns = []
        for bot in bots:
            if request := bot.request(may_start=started < rounds):
                started += _is_bet(request)
                turns.append((bot, request))
        results = submit_in_steps([request for _, request in turns])
        for (bot, request), result in zip(turns, results, strict=True):
            if result.snapshot is None or result.snapshot.table.phase == "paused":
                raise RefusedError(result.refusal or PAUSED)
            # A bet can be refused if the rules have just changed.
            started -= result.refusal is not None and _is_bet(request)
            ended += any(
                entry.type in ("round_settled", "round_voided") for entry in result.entries
            )
            bot.snapshots[request.table] = result.snapshot
            if wallet_state := result.snapshot.wallet_states.get(bot.player):
                bot.balance = wallet_state.balance
        if not any(request.command for _, request in turns):
            started = ended  # No round is open, even if a void or a clock ended one unseen.
            time.sleep(0.01)
        on_progress(ended)
