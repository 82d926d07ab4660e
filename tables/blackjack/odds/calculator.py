"""The expected value of each move, for a hand, an up card, a rule set and the cards left."""

from collections import Counter
from functools import cache, lru_cache
from math import comb
from operator import mul

from tables.blackjack.cards import ACE, POINTS, TEN, add_points
from tables.blackjack.commands import Move
from tables.blackjack.hands import Hand, payout
from tables.blackjack.odds.dealer import ENDINGS, STANDING_TOTALS, DealerOdds
from tables.blackjack.odds.strategy import Column, legal_moves
from tables.blackjack.odds.unseen import CARD_WORTH, Unseen, draws, hand_of, shoe_counts
from tables.blackjack.rules import CHIP, Rules

# Splitting again has the sign of splitting once, so it cannot rescue a split this far behind.
# Such a split is valued as made once.
_HOPELESS_SPLIT = 0.05
# After a run of partners this rare, one more changes a split by some 0.0001 of the bet at most.
_RARE_RUN = 0.0005
_INSURANCE_RETURN = 3  # The stake back, and 2:1.

_after = cache(add_points)


@lru_cache(maxsize=1024)
def returns(hand: Hand, rules: Rules) -> tuple[float, ...]:
    """What comes back for each chip staked on a finished hand, against each of `ENDINGS`."""
    return tuple(payout(hand.against(dealer), CHIP, rules) / CHIP for dealer in ENDINGS)


def insurance_value(rules: Rules, unseen: Unseen) -> float:
    """The expected net of insuring, as a share of the bet. Passing is worth 0."""
    counts = shoe_counts(unseen)
    price = rules.insurance_price(CHIP) / CHIP
    return price * (_INSURANCE_RETURN * counts[TEN - ACE] - sum(counts)) / sum(counts)


class Calculator:
    """Later moves follow `column` or, without one, are the best for the very cards held.

    Inside, a hand's *worth* is its expected net plus its bet, counting as nothing the deals that a
    peek would have ended. So a bust is worth 0, cards are drawn with their plain chances, and one
    division at the end takes account of the peek exactly.
    """

    def __init__(self, rules: Rules, dealer: DealerOdds, column: Column | None = None) -> None:
        self._rules = rules
        self._dealer = dealer
        self._column = column
        self._returns = [returns(Hand(total=total), rules) for total in range(22)]
        self._worths: dict[tuple[int, bool, Unseen], float] = {}
        self._stands: dict[tuple[int, Unseen], float] = {}

    def values(self, hand: Hand, unseen: Unseen, hands_on_spot: int = 1) -> dict[Move, float]:
        """The expected net of each legal move, as a share of the bet, once any peek is past."""
        legal = legal_moves(hand, self._rules, hands_on_spot)
        worths: dict[Move, float] = {
            move: self.worth(move, hand, unseen) for move in legal if move != "split"
        }
        if "split" in legal:
            most_hands = self._rules.max_hands - hands_on_spot + 1
            worths["split"] = self._split(hand, unseen, most_hands, worths)
        plays_on = self._dealer.plays_on(unseen)
        return {move: worths[move] / plays_on - 1 for move in legal}

    def worth(self, move: Move, hand: Hand, unseen: Unseen) -> float:
        """Of any move but a split."""
        if move == "stand":
            return self._stand(hand.total, unseen)
        if move == "hit":
            return self._hit(hand.total, hand.soft, unseen)
        plays_on = self._dealer.plays_on(unseen)
        if move == "surrender":
            return plays_on * payout("surrender", CHIP, self._rules) / CHIP
        worth = sum(
            chance * self._stand(_after(hand.total, hand.soft, points)[0], after)
            for points, chance, after in draws(unseen)
        )
        return 2 * worth - plays_on

    def _stand(self, total: int, unseen: Unseen) -> float:
        if total > 21:
            return 0.0
        if (worth := self._stands.get((total, unseen))) is None:
            # A dealer's blackjack returns nothing here, whether a peek or the end reveals it.
            worth = sum(map(mul, self._returns[total], self._dealer.chances(unseen)))
            self._stands[total, unseen] = worth
        return worth

    def _hit(self, total: int, soft: bool, unseen: Unseen) -> float:
        worth = 0.0
        for points, chance, after in draws(unseen):
            new_total, new_soft = _after(total, soft, points)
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
        # Two short cuts that lose nothing, while every card must come from the shoe itself.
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
        """Every split hand has the worth that it would have if it were played first.

        The other hands' cards matter only for what resplitting tells of them: how many were
        partners of the pair and how many were not. `_resplit_terms` turns that into a sum over
        shoes with more partners taken out.
        """
        points = POINTS[pair.cards[0]]
        plays_on = self._dealer.plays_on(unseen)
        kept = {move: worth for move, worth in others.items() if move != "surrender"}
        parts = self._split_hand(points, unseen)
        once = plays_on + 2 * sum(parts)
        resplits = most_hands > 2 and not hand_of(points, points, split=True).done
        if not resplits or once < max(kept.values()) - _HOPELESS_SPLIT:
            return once
        terms = _resplit_terms(most_hands)
        if sum(shoe_counts(unseen)) <= len(terms):
            return once
        again, chance = plays_on, 1.0
        for more, factors in enumerate(terms):
            if more and chance > _RARE_RUN:
                parts = self._split_hand(points, unseen)
            again += chance * sum(map(mul, factors, parts))
            partner = [draw for draw in draws(unseen) if draw[0] == points]
            if not partner:
                break
            chance, unseen = chance * partner[0][1], partner[0][2]
        return max(once, again) if self._column is None else again

    def _split_hand(self, first: int, unseen: Unseen) -> tuple[float, float]:
        """One split hand's net, in two parts: with a second card that differs, and a partner."""
        parts = [0.0, 0.0]
        start = hand_of(first, split=True)
        for points, chance, after in draws(unseen):
            worth = self._unsplit(start.taking(CARD_WORTH[points]), after)
            parts[points == first] += chance * (worth - self._dealer.plays_on(after))
        return parts[0], parts[1]

    def _unsplit(self, hand: Hand, unseen: Unseen) -> float:
        if hand.done:
            return self._stand(hand.total, unseen)
        legal = legal_moves(hand, self._rules, self._rules.max_hands)
        if self._column is not None:
            legal = [self._column.move(hand, legal)]
        return max(self.worth(move, hand, unseen) for move in legal)


@cache
def _resplit_terms(most_hands: int) -> list[tuple[int, int]]:
    """For 0, 1, 2... more partners drawn in a row, the factors of a split hand's two parts.

    "Not a partner" is "any card" less "a partner", and a card that may be anything changes no
    expectation; so each such card expands binomially.
    """
    factors: Counter[tuple[int, bool]] = Counter()

    def count(hands: int, partners: int, strangers: int, *, paired: bool) -> None:
        for more in range(strangers + 1):
            factors[partners + more, paired] += hands * (-1) ** more * comb(strangers, more)

    def deal(partners: int, strangers: int) -> None:
        hands = 2 + partners
        if hands < most_hands and strangers < hands:
            deal(partners + 1, strangers)
            deal(partners, strangers + 1)
            return
        if strangers:
            count(strangers, partners, strangers - 1, paired=False)
        if waiting := hands - strangers:
            count(waiting, partners, strangers, paired=False)
            count(waiting, partners, strangers, paired=True)

    deal(0, 0)
    return [(factors[more, False], factors[more, True]) for more in range(max(factors)[0] + 1)]
