"""One hand: how it grows, what it may do and how it ends."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from tables.blackjack.cards import ACE, POINTS, Card, add_points
from tables.blackjack.rules import Rules

Outcome = Literal["blackjack", "win", "push", "lose", "bust", "surrender"]


class Hand(Struct, frozen=True, gc=False):
    stake: int = 0
    cards: tuple[Card, ...] = ()
    total: int = 0
    soft: bool = False
    split: bool = False
    doubled: bool = False
    surrendered: bool = False
    done: bool = False
    automatic: bool = False
    outcome: Outcome | None = None
    paid: int | None = None

    def taking(self, card: Card) -> "Hand":
        """The hand with one more card. It is `done` if it can take no further card."""
        total, soft = add_points(self.total, self.soft, POINTS[card])
        done = total >= 21 or self.doubled or self.split_ace
        return replace(self, cards=(*self.cards, card), total=total, soft=soft, done=done)

    @property
    def split_ace(self) -> bool:
        """Whether the hand began as one of a split pair of aces. Such a hand gets one card."""
        return self.split and bool(self.cards) and POINTS[self.cards[0]] == ACE

    @property
    def blackjack(self) -> bool:
        return self.total == 21 and len(self.cards) == 2 and not self.split

    @property
    def waits_for_dealer(self) -> bool:
        return not (self.total > 21 or self.surrendered or self.blackjack)

    def may_hit(self) -> bool:
        return not self.split_ace

    def may_double(self, rules: Rules) -> bool:
        allowed = rules.doubles(self.total, after_split=self.split)
        return allowed and len(self.cards) == 2 and self.may_hit()

    def may_split(self, rules: Rules, hands_on_spot: int) -> bool:
        cards = self.cards
        pair = len(cards) == 2 and POINTS[cards[0]] == POINTS[cards[1]]
        allowed = rules.resplit_aces or not self.split_ace
        return pair and allowed and hands_on_spot < rules.max_hands

    def may_surrender(self, rules: Rules) -> bool:
        return rules.surrender and len(self.cards) == 2 and not self.split

    def against(self, dealer: "Hand") -> Outcome:
        if self.surrendered:
            return "surrender"
        if self.total > 21:
            return "bust"
        if dealer.blackjack:
            return "push" if self.blackjack else "lose"
        if self.blackjack:
            return "blackjack"
        if dealer.total > 21 or self.total > dealer.total:
            return "win"
        return "push" if self.total == dealer.total else "lose"


def payout(outcome: Outcome, stake: int, rules: Rules) -> int:
    """What goes back to the player, the stake included."""
    match outcome:
        case "blackjack":
            return stake + rules.blackjack_prize(stake)
        case "win":
            return 2 * stake
        case "push":
            return stake
        case "surrender":
            return stake // 2
        case "lose" | "bust":
            return 0
