"""Seeded random play through the real game. It finds the rules from their declaration."""

import random

from ledger.refusals import RefusedError
from tables.blackjack.commands import Command
from tables.blackjack.decide import decide
from tables.blackjack.fair import Pledge
from tables.blackjack.legality import UNLIMITED, options
from tables.blackjack.rules import Game, Rules
from tables.blackjack.seating import Member, Seating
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


def random_order(table, chance, pause="table"):
    orders = ["time_out"] * 4 + ["resume", "pause", "void", "restart_clock", "change_game"]
    order, game = chance.choice(orders), random_game(chance)
    details = {"change_game": {"game": game}, "void": {"round": table.round}}
    details["pause"] = {"scope": pause}
    if table.round % 3 == 0 and not table.paused_by:
        details["pause"] = {"scope": "closed"}
    if table.paused_by:
        details["resume"] = {"scope": table.paused_by[0]}
    return Command(order, **details.get(order, {}))


def random_play(table, player, chance):
    legal = options(table, player, UNLIMITED)[0]
    eager = [play for play in legal if play in ("split", "deal")]
    return chance.choice(legal + eager * 3 or ["deal"])


def random_command(table, chance):
    if chance.random() < 0.12 or table.phase in ("paused", "shuffling"):
        return random_order(table, chance)
    player = table.owner or (table.turn[0].player if table.turn else chance.choice([1, 2]))
    play = random_play(table, player, chance)
    spots = chance.sample(range(1, table.spot_count + 1), chance.choice([0, 1, 1, 2]))
    bets = dict.fromkeys(spots, chance.choice([500, 1000])) if play == "bet" else None
    return Command(play, player, version=table.version, bets=bets)


def random_opening(chance):
    return Command("open", game=random_game(chance), owner=chance.choice([None, 1]))


def random_room_opening(chance):
    """Stacks are short, so that members often go out or cannot pay for a move."""
    spots = sorted(chance.sample(range(1, 8), chance.choice([1, 2, 3, 3])))
    stacks = [100, 500, 1000, 5000]
    members = [Member(spot, n, chance.choice(stacks)) for n, spot in enumerate(spots, 1)]
    rounds, engine = chance.choice([None, None, 1, 3, 6]), chance.choice([1, 2, 2])
    seating = Seating("evening", rounds, tuple(members), engine=engine)
    return Command("open", game=random_game(chance), seating=seating)


def random_room_command(table, chance):
    player, luck = chance.choice([1, 2, 3]), chance.random()
    if table.waiting and luck < 0.7:
        return Command("void" if table.finished else "go_on", round=table.round)
    if luck < 0.06 and table.members_in:
        return Command("unseat", player=chance.choice(table.members_in).player)
    if luck < 0.25 and not table.in_tournament:
        order, stack = chance.choice(["seat", "restack"]), chance.choice([300, 2000])
        if table.turn and luck < 0.2:
            order, player = "restack", table.turn[0].player
        return Command(order, player=player, stack=stack)
    if luck > 0.7 and table.spots and table.phase == "betting":
        return Command("time_out")
    if luck > 0.8 or table.phase in ("paused", "shuffling"):
        return random_order(table, chance, pause="room")
    player = table.turn[0].player if table.turn else player
    play = random_play(table, player, chance)
    member = table.seating.member(player)
    spot = member.spot if member and chance.random() < 0.9 else chance.randint(1, 7)
    bets = chance.choice([{}, *[{spot: n} for n in (100, 500, 500)]]) if play == "bet" else None
    return Command(play, player, version=table.version, bets=bets)


def generated_room_play(tables, commands, dealer=None):
    return generated_play(tables, commands, dealer, random_room_opening, random_room_command)


def generated_play(
    tables, commands, dealer=None, opening_of=random_opening, command_of=random_command
):
    """For each accepted command: the table before, its events, the table after each, the time."""
    chance, dealer = random.Random(21), dealer or PairsDealer()
    for number in range(tables):
        table, now = Table(f"t{number}"), 0
        for _ in range(commands):
            opening = opening_of(chance)
            command = command_of(table, chance) if table.version else opening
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
