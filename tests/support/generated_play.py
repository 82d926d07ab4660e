"""Seeded random play through the real game. It finds the rules from their declaration."""

import random

from tables.blackjack.commands import Command
from tables.blackjack.decide import decide
from tables.blackjack.fair import Pledge
from tables.blackjack.legality import UNLIMITED, options
from tables.blackjack.refusals import RefusedError
from tables.blackjack.rules import Game, Rules
from tables.blackjack.state import SECOND, Table
from tables.wording.rule_words import RULES
from tables.wording.rules import possible_values

# Every value of every rule of play. Amounts and times keep their defaults.
VALUES = {name: possible_values(name) for name, rule in RULES.items() if not rule.unit}


class PairsDealer:
    """Deals few ranks, so that splits, split aces and blackjacks are common."""

    def __init__(self, cards="AS AH AD AC 8C 8H KD TS 3C"):
        self.cards = cards.split()

    def card(self, table, index):
        return random.Random(f"{table.id}:{table.round}:{index}").choice(self.cards)

    def seed(self, table):
        return ""

    def pledge(self, table, number):
        return Pledge(f"commitment {number}", "", "")


def random_game(chance):
    values = {name: chance.choice(values) for name, values in VALUES.items()}
    return Game("game", 1, Rules(**values, penetration=chance.choice([0, 75])))


def random_command(table, chance):
    if chance.random() < 0.12 or table.phase in ("paused", "shuffling"):
        orders = ["time_out"] * 4 + ["resume", "pause", "void", "restart_clock", "change_game"]
        order, game = chance.choice(orders), random_game(chance)
        details = {"change_game": {"game": game}, "void": {"round": table.round}}
        if table.round % 3 == 0 and not table.paused_by:
            details["pause"] = {"scope": "closed"}
        if table.paused_by:
            details["resume"] = {"scope": table.paused_by[0]}
        return Command(order, **details.get(order, {}))
    player = table.owner or (table.turn[0].player if table.turn else chance.choice([1, 2]))
    legal = options(table, player, UNLIMITED)[0]
    eager = [play for play in legal if play in ("split", "deal")]
    play = chance.choice(legal + eager * 3 or ["deal"])
    spots = chance.sample(range(1, table.spot_count + 1), chance.choice([0, 1, 1, 2]))
    bets = dict.fromkeys(spots, chance.choice([500, 1000])) if play == "bet" else None
    return Command(play, player, version=table.version, bets=bets)


def generated_play(tables, commands, dealer=None):
    """For each accepted command: the table before, its events, the table after each, the time."""
    chance, dealer = random.Random(21), dealer or PairsDealer()
    for number in range(tables):
        table, now = Table(f"t{number}"), 0
        for _ in range(commands):
            opening = Command("open", game=random_game(chance), owner=chance.choice([None, 1]))
            command = random_command(table, chance) if table.version else opening
            now += SECOND
            if command.type == "time_out":
                now = max(now, table.deadline or 0)
            try:
                events, states = decide(table, command, now, dealer)
            except RefusedError:
                continue
            if events:
                yield table, events, states, now
                table = states[-1]
