"""Checks the calculator against every deal of a tiny shoe, played through the real game."""

from collections import Counter, defaultdict

import pytest

from ledger.refusals import RefusedError
from tables.blackjack.cards import CARDS, POINTS
from tables.blackjack.commands import Command
from tables.blackjack.decide import decide
from tables.blackjack.legality import UNLIMITED, options
from tables.blackjack.odds.calculator import Calculator, insurance_value
from tables.blackjack.odds.dealer import DealerOdds
from tables.blackjack.odds.rulebook import hand_of
from tables.blackjack.odds.unseen import after_seeing, fresh_shoe, unseen_in
from tables.blackjack.referee import ListedDealer
from tables.blackjack.rules import Game, Rules
from tables.blackjack.state import Table

BET = 1000


def spades(ranks):
    return [rank + "S" for rank in ranks]


class BruteForce:
    """Plays out every order of the cards.

    A world is one possibility: its chance, the table, and the cards drawn, with any hole card.
    """

    def __init__(self, rules, dealt, left, discards="", strategy=None):
        self.rules, self.strategy = rules, strategy
        self.shoe, self.discards, self.dealt = spades(dealt + left), spades(discards), spades(dealt)
        full = (rules.decks,) * 52
        table = Table("t", owner=1, game=Game("g", 1, rules), round=1, shoe=full, stage="betting")
        table = decide(table, Command("bet", 1, version=0, bets={1: BET}), 0, None).states[-1]
        self.worlds = self.send([(1.0, table, self.dealt)], "deal")

    def unseen(self):
        # These shoes fit no number of decks, so the shoe and the discards are packed separately.
        def counted(cards):
            return unseen_in(tuple(cards.count(card) for card in CARDS), 99) % 2**80

        opening = counted(self.shoe) + (counted(self.discards) << 80)
        return after_seeing(
            opening, [*self.dealt, None] if self.rules.has_hole_card else self.dealt
        )

    def send(self, worlds, play):
        done, waiting = [], list(worlds)
        while waiting:
            chance, table, cards = waiting.pop()
            try:
                command = Command(play, 1, version=table.version)
                states = decide(table, command, 0, ListedDealer(cards)).states
            except RefusedError as error:
                if error.refusal.code != "missing_card":
                    raise
                source = self.shoe if len(cards) < len(self.shoe) else self.shoe + self.discards
                left = Counter(source) - Counter(cards)
                for card, count in left.items():
                    waiting.append((chance * count / left.total(), table, [*cards, card]))
            else:
                after = next((state for state in states if state.stage == "ended"), states[-1])
                done.append((chance, after, cards))
        return done

    def net(self, worlds):
        """The net, weighted by chance. Worlds that look alike to the player get the same move."""
        net, alike = 0.0, defaultdict(list)
        for chance, table, cards in worlds:
            if table.stage == "ended":
                net += chance * table.spots[0].net / BET
            else:
                alike[table.spots[0].hands].append((chance, table, cards))
        for group in alike.values():
            table = group[0][1]
            legal = options(table, 1, UNLIMITED)[0]
            plays = [self.strategy.play(table, legal)] if self.strategy else legal
            net += max(self.net(self.send(group, play)) for play in plays)
        return net

    def values(self, only=None):
        worlds = self.worlds
        if worlds[0][1].stage == "insurance":
            worlds = self.send(worlds, "pass")
        worlds = [world for world in worlds if world[1].stage == "playing"]
        chance = sum(world[0] for world in worlds)
        plays = only or options(worlds[0][1], 1, UNLIMITED)[0]
        return {play: self.net(self.send(worlds, play)) / chance for play in plays}

    def calculated(self):
        first, up, second = (POINTS[card] for card in self.dealt)
        column = self.strategy and self.strategy.columns[up]
        calculator = Calculator(self.rules, DealerOdds(self.rules, up), column)
        return calculator.values(hand_of(first, second), self.unseen())


@pytest.mark.parametrize(
    ("rules", "dealt", "left"),
    [
        (Rules(), "TT6", "AA255699TTT"),
        (Rules(peek="ace", surrender=True), "5T6", "AA255699TTT"),
        (Rules(hit_soft_17=True, surrender=True), "AA6", "A36668TTTT"),
        (Rules(hit_soft_17=True, double_on="9-11"), "A68", "AA45599TTT"),
        (Rules(double_on="10-11"), "473", "5555588888TTTTTTTTAA"),
        (Rules(max_hands=4), "ATA", "AAA5699TTT"),
        (Rules(peek="none", surrender=True), "5A6", "AA255699TTT"),
        (Rules(peek="none", double_on="9-11"), "TT6", "AA255699TTT"),
        (Rules(peek="none"), "AAA", "AA5699TTT"),
        (Rules(resplit_aces=True), "A6A", "AAA599TTT"),
        (Rules(resplit_aces=True, max_hands=3), "ATA", "AAAA99TTTTT"),
    ],
)
def test_every_legal_move_has_the_value_that_the_real_game_gives_it(rules, dealt, left):
    game = BruteForce(rules, dealt, left)
    assert game.calculated() == pytest.approx(game.values(), abs=1e-12)


@pytest.mark.parametrize("left", ["2", "9T", "A25", "234T"])
@pytest.mark.parametrize("up", "6TA")
@pytest.mark.parametrize("peek", ["ace_ten", "none"])
def test_values_stay_exact_when_the_shoe_runs_out_and_the_discards_are_drawn_on(peek, up, left):
    game = BruteForce(Rules(peek=peek), f"9{up}3", left, discards="A47799TTTT")
    assert game.calculated() == pytest.approx(game.values(), abs=1e-12)


@pytest.mark.parametrize(
    ("rules", "dealt", "left"),
    [
        (Rules(), "878", "3388888TTTTTTTTTTT"),
        (Rules(max_hands=3, double_after_split=False), "8A8", "6666888TTTTTTTTTT"),
        (Rules(max_hands=4), "878", "3388888TTTTTTTTTTT"),
        (Rules(max_hands=4, resplit_aces=True), "A7A", "AAAAA99TTTTTT"),
        (Rules(max_hands=4, resplit_aces=True, peek="none"), "ATA", "AAAA99TTTTTTT"),
    ],
)
def test_a_split_and_its_resplits_have_the_value_that_the_real_game_gives_them(
    classic, rules, dealt, left
):
    game = BruteForce(rules, dealt, left, strategy=classic.strategy)
    assert game.calculated()["split"] == pytest.approx(game.values(["split"])["split"], abs=1e-12)


@pytest.mark.parametrize("price", ["1/2", "3/2"])
@pytest.mark.parametrize("peek", ["ace_ten", "none"])
def test_insurance_adds_what_the_real_game_pays_for_it(peek, price):
    rules = Rules(insurance_stake=price, peek=peek)
    game = BruteForce(rules, "TA9", "7899TTTT")
    gain = game.net(game.send(game.worlds, "insure")) - game.net(game.send(game.worlds, "pass"))
    assert insurance_value(rules, game.unseen()) == pytest.approx(gain)
    assert gain > 0


def test_nines_against_an_ace_in_one_deck_have_their_published_values():
    rules = Rules(decks=1, hit_soft_17=True, max_hands=4, surrender=True)
    unseen = after_seeing(fresh_shoe(1), ["9S", "AS", "9H", None])
    values = Calculator(rules, DealerOdds(rules, 1)).values(hand_of(9, 9), unseen)
    published = {"stand": -0.18613, "hit": -0.63701, "double": -1.27402, "split": -0.18394}
    assert values == pytest.approx(published | {"surrender": -0.5}, abs=1e-4)
