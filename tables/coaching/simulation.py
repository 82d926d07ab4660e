"""Plays a strategy through the real game and the fair draws, to measure the house edge."""

import hashlib
import secrets
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from math import sqrt

from msgspec import Struct
from msgspec.structs import replace

from ledger.processes import in_parallel
from tables.blackjack.commands import Command, Play
from tables.blackjack.croupier import Croupier
from tables.blackjack.decide import decide
from tables.blackjack.fair import Dealer, KeyedDealer
from tables.blackjack.legality import UNLIMITED, options
from tables.blackjack.odds.strategy import Strategy
from tables.blackjack.rules import CHIP, Game, Rules
from tables.blackjack.state import Table

PLAYER = 1
FEWEST_ROUNDS = 2  # One round has no standard error.
MOST_ROUNDS = 10**10
# Each batch starts with a fresh shoe. Batches are long, so that the unfinished shoe at the end of
# each one does not bias the result.
_BATCH_ROUNDS = 5_000
_MOST_BATCHES = 10_000


class Simulation(Struct, frozen=True):
    rounds: int
    house_edge_percent: float
    standard_error_percent: float
    seed: str


def simulate(
    rules: Rules,
    strategy: Strategy,
    rounds: int,
    *,
    seed: str | None = None,
    workers: int | None = None,
    progress: Callable[[int], object] = lambda rounds: None,
) -> Simulation:
    """Plays one spot at a flat bet. A seed gives the same result with any number of workers.

    By default there is a worker for each core. `progress` is called with each batch's size.
    """
    if not FEWEST_ROUNDS <= rounds <= MOST_ROUNDS:
        raise ValueError(f"rounds must be from {FEWEST_ROUNDS} to {MOST_ROUNDS}")
    seed = secrets.token_hex(8) if seed is None else seed
    size = max(_BATCH_ROUNDS, rounds // _MOST_BATCHES)
    batches = [(start, min(size, rounds - start)) for start in range(0, rounds, size)]
    play = partial(_play_batch, rules, strategy, seed)
    net = squares = 0
    with closing(in_parallel(play, batches, workers if len(batches) > 1 else 1)) as results:
        for (_, played), (batch_net, batch_squares) in zip(batches, results, strict=True):
            net += batch_net
            squares += batch_squares
            progress(played)
    error = sqrt((squares * rounds - net**2) / (rounds - 1)) / rounds
    return Simulation(rounds, -100 * net / rounds / CHIP, 100 * error / CHIP, seed)


def seeded_dealer(seed: str) -> KeyedDealer:
    """A repeatable dealer. Its nonce is fixed, but each round's number still changes the cards."""
    return KeyedDealer(hashlib.sha256(seed.encode(errors="replace")).digest(), lambda: "")


def played_rounds(
    rules: Rules,
    dealer: Dealer,
    choose: Callable[[Table, list[Play]], Play],
    bets: dict[int, int],
) -> Iterator[Table]:
    """Plays at a private table without end, and yields the table as each round finishes."""
    game = Game("simulation", 1, replace(rules, shuffle_seconds=0))
    # The `open` command is bypassed because it demands enough cards for three spots. It would
    # refuse one deck with four hands, which can be simulated on one spot.
    croupier = Croupier(Table("simulation", owner=PLAYER, game=game), 0, dealer)
    croupier.open_round()
    table = croupier.table
    while True:
        if table.stage != "betting":
            play = choose(table, options(table, PLAYER, UNLIMITED)[0])
            command = Command(play, PLAYER, version=table.version)
        elif table.spots:
            command = Command("deal", PLAYER, version=table.version)
        else:
            command = Command("bet", PLAYER, version=table.version, bets=bets)
        states = decide(table, command, 0, dealer).states
        if states[-1].round != table.round:
            yield states[-2]
        table = states[-1]


def _play_batch(
    rules: Rules, strategy: Strategy, seed: str, batch: tuple[int, int]
) -> tuple[int, int]:
    """Returns the sum of the rounds' nets, and the sum of their squares."""
    start, rounds = batch
    dealer = seeded_dealer(f"{seed}:{start}")
    tables = played_rounds(replace(rules, min_bet=CHIP), dealer, strategy.play, {1: CHIP})
    nets = [table.spots[0].net for table in islice(tables, rounds)]
    return sum(nets), sum(net**2 for net in nets)
