"""The expected value of each move, for a hand, an up card, a rule set and the cards left."""

from collections import Counter
from functools import cache
from math import comb
from operator import mul
from typing import assert_never

from tables.blackjack.cards import ACE, POINTS, TEN, add_points
from tables.blackjack.commands import Move
from tables.blackjack.hands import Hand
from tables.blackjack.odds.dealer import DealerOdds
from tables.blackjack.odds.rulebook import (
    STANDING_TOTALS,
    hand_of,
    legal_moves,
    moves_after_split,
    payouts,
)
from tables.blackjack.odds.strategy import Column
from tables.blackjack.odds.unseen import Unseen, draws, for_dealer, shoe_counts
from tables.blackjack.rules import CHIP, INSURANCE_PAYOUT, Rules

# If one split is worse than playing the pair by this share of the bet, splitting again can only be
# worse still. To save time, such a split is valued without resplits.
_HOPELESS_SPLIT = 0.05
# Once a run of matching cards is this unlikely, split hands are not valued again for the next
# match. That changes a split's value by about 0.0001 of the bet at most.
_RARE_RUN = 0.0005

_add_points = cache(add_points)


def insurance_value(rules: Rules, unseen: Unseen) -> float:
    """The expected net of insuring, as a share of the bet. Passing is worth 0."""
    counts = shoe_counts(for_dealer(unseen))
    price = rules.insurance_price(CHIP) / CHIP
    return price * (INSURANCE_PAYOUT * counts[TEN - ACE] - sum(counts)) / sum(counts)


class Calculator:
    """Values the moves against one up card.

    Later moves follow `column`. Without a column, they are the best for the exact cards held.

    The work is done in *worths*. A hand's worth is its expected net plus its bet, where deals that
    a peek would have ended count as 0. So a bust is worth 0, cards are drawn with their ordinary
    chances, and one division in `values` accounts exactly for the peek.
    """

    def __init__(self, rules: Rules, dealer: DealerOdds, column: Column | None = None) -> None:
        self._rules = rules
        self._dealer = dealer
        self._column = column
        self._payouts = [payouts(Hand(total=total), rules) for total in range(22)]
        self._worths: dict[tuple[int, bool, Unseen], float] = {}
        self._stands: dict[tuple[int, Unseen], float] = {}

    def values(self, hand: Hand, unseen: Unseen, hands_on_spot: int = 1) -> dict[Move, float]:
        """The expected net of each legal move, as a share of the bet, after any peek."""
        legal = legal_moves(hand, self._rules, hands_on_spot)
        worths: dict[Move, float] = {
            move: self.worth(move, hand, unseen) for move in legal if move != "split"
        }
        if "split" in legal:
            most_hands = self._rules.max_hands - hands_on_spot + 1
            worths["split"] = self._split(hand, unseen, most_hands, worths)
        survives_peek = self._dealer.survives_peek(unseen)
        return {move: worths[move] / survives_peek - 1 for move in legal}

    def worth(self, move: Move, hand: Hand, unseen: Unseen) -> float:
        """The worth of any move except a split."""
        if move == "stand":
            return self._stand(hand.total, unseen)
        if move == "hit":
            return self._hit(hand.total, hand.soft, unseen)
        survives_peek = self._dealer.survives_peek(unseen)
        if move == "surrender":
            return survives_peek * payouts(Hand(surrendered=True), self._rules)[0]
        if move == "double":
            worth = sum(
                chance * self._stand(_add_points(hand.total, hand.soft, points)[0], after)
                for points, chance, after in draws(unseen)
            )
            return 2 * worth - survives_peek
        if move == "split":
            raise ValueError("the worth of a split depends on the other hands of its spot")
        assert_never(move)

    def _stand(self, total: int, unseen: Unseen) -> float:
        if total > 21:
            return 0.0
        if (worth := self._stands.get((total, unseen))) is None:
            # A dealer's blackjack adds nothing to the worth, whether a peek finds it or it shows
            # only at the end. So one formula serves games with and without a peek.
            worth = sum(map(mul, self._payouts[total], self._dealer.chances(unseen)))
            self._stands[total, unseen] = worth
        return worth

    def _hit(self, total: int, soft: bool, unseen: Unseen) -> float:
        worth = 0.0
        for points, chance, after in draws(unseen):
            new_total, new_soft = _add_points(total, soft, points)
            if new_total > 21:
                break
            key = new_total, new_soft, after
            if (later := self._worths.get(key)) is None:
                later = self._worths[key] = self._hit_or_stand(*key)
            worth += chance * later
        return worth

    def _hit_or_stand(self, total: int, soft: bool, unseen: Unseen) -> float:
        if total == 21:
            return self._stand(total, unseen)
        if self._column is not None:
            hits = self._column.totals(soft)[total][-1] == "hit"
            return self._hit(total, soft, unseen) if hits else self._stand(total, unseen)
        counts = shoe_counts(unseen)
        # Two short cuts are exact while the shoe is too deep to run out. A hand that a card cannot
        # harm always hits. A hand stands if a hit would be no better even if it won whenever it
        # did not bust.
        if sum(counts) > STANDING_TOTALS.start:
            survives = 1.0 if soft else sum(counts[: 21 - total]) / sum(counts)
            if total <= 11 or (soft and total < STANDING_TOTALS.start):
                return self._hit(total, soft, unseen)
            if (stand := self._stand(total, unseen)) >= 2 * survives:
                return stand
        return max(self._stand(total, unseen), self._hit(total, soft, unseen))

    def _split(
        self, pair: Hand, unseen: Unseen, most_hands: int, others: dict[Move, float]
    ) -> float:
        """The worth of splitting `pair`, given the worths of its other moves.

        Each split hand is valued as if it were played first. The cards of the other hands matter
        only through resplits, which reveal how many of their second cards matched the pair.
        `_resplit_terms` turns that into a sum over shoes with more and more matches taken out.
        """
        points = POINTS[pair.cards[0]]
        survives_peek = self._dealer.survives_peek(unseen)
        parts = self._split_hand(points, unseen)
        once = survives_peek + 2 * sum(parts)
        later_moves = moves_after_split(points, self._rules)
        if most_hands == 2 or "split" not in later_moves:
            return once
        if once < max(others[move] for move in later_moves if move in others) - _HOPELESS_SPLIT:
            return once
        terms = _resplit_terms(most_hands)
        if sum(shoe_counts(unseen)) <= len(terms):
            return once
        again, chance = survives_peek, 1.0
        for matches, factors in enumerate(terms):
            if matches and chance > _RARE_RUN:
                parts = self._split_hand(points, unseen)
            again += chance * sum(map(mul, factors, parts))
            match = next((draw for draw in draws(unseen) if draw[0] == points), None)
            if match is None:
                break
            chance, unseen = chance * match[1], match[2]
        return max(once, again) if self._column is None else again

    def _split_hand(self, first: int, unseen: Unseen) -> tuple[float, float]:
        """A split hand's expected net in two parts: its second card differs, or it matches."""
        parts = [0.0, 0.0]
        for points, chance, after in draws(unseen):
            worth = self._without_resplit(hand_of(first, points, split=True), after)
            parts[points == first] += chance * (worth - self._dealer.survives_peek(after))
        return parts[0], parts[1]

    def _without_resplit(self, hand: Hand, unseen: Unseen) -> float:
        legal = legal_moves(hand, self._rules, self._rules.max_hands)
        if not legal:
            return self._stand(hand.total, unseen)
        if self._column is not None:
            legal = (self._column.move(hand, legal),)
        return max(self.worth(move, hand, unseen) for move in legal)


@cache
def _resplit_terms(most_hands: int) -> list[tuple[int, int]]:
    """The factors for the two parts of `_split_hand`, with 0, 1, 2... matches out of the shoe.

    A second card either matches the pair or misses. "A miss" is "any card" minus "a match", and
    removing a card that may be anything changes no expectation. So each miss expands binomially
    into terms that remove only matches.
    """
    factors: Counter[tuple[int, bool]] = Counter()

    def count(hands: int, matches: int, misses: int, *, paired: bool) -> None:
        for more in range(misses + 1):
            factors[matches + more, paired] += hands * (-1) ** more * comb(misses, more)

    def deal(matches: int, misses: int) -> None:
        hands = 2 + matches
        if hands < most_hands and misses < hands:
            deal(matches + 1, misses)
            deal(matches, misses + 1)
            return
        if misses:
            count(misses, matches, misses - 1, paired=False)
        if waiting := hands - misses:
            count(waiting, matches, misses, paired=False)
            count(waiting, matches, misses, paired=True)

    deal(0, 0)
    return [(factors[more, False], factors[more, True]) for more in range(max(factors)[0] + 1)]
