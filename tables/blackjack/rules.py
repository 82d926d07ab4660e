"""A game's settings, and what each of them means for a hand."""

from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from ledger.refusals import bad_input
from tables.blackjack.cards import ACE, TEN

CHIP = 100
SHARED_SPOTS = 7
PRIVATE_SPOTS = 3
INSURANCE_PAYOUT = 3  # Insurance pays 2:1, and its stake comes back.

Bet = Annotated[int, Meta(ge=CHIP, le=1_000_000 * CHIP, multiple_of=CHIP)]
Seconds = Annotated[int, Meta(ge=1, le=86_400)]

_RATIOS = {"3:2": (3, 2), "6:5": (6, 5), "1/2": (1, 2), "3/2": (3, 2)}
_PEEKS_UNDER = {"ace_ten": (ACE, TEN), "ace": (ACE,), "none": ()}
_DOUBLE_TOTALS = {"any": range(21), "9-11": range(9, 12), "10-11": range(10, 12)}


class Rules(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """A game's settings. One that a stored game or round leaves out has the default given here."""

    decks: Annotated[int, Meta(ge=1, le=8)] = 6
    penetration: Annotated[int, Meta(ge=0, le=90)] = 75
    hit_soft_17: bool = False
    blackjack_pays: Literal["3:2", "6:5"] = "3:2"
    insurance_stake: Literal["1/2", "3/2"] = "1/2"
    peek: Literal["ace_ten", "ace", "none"] = "ace_ten"
    double_on: Literal["any", "9-11", "10-11"] = "any"
    double_after_split: bool = True
    max_hands: Annotated[int, Meta(ge=2, le=4)] = 2
    resplit_aces: bool = False
    surrender: bool = False
    spots_per_player: Annotated[int, Meta(ge=1, le=3)] = 3
    min_bet: Bet = 100
    max_bet: Bet = 50_000
    bet_seconds: Seconds = 15
    turn_seconds: Seconds = 20
    private_turn_seconds: Seconds = 300
    shuffle_seconds: Annotated[int, Meta(ge=0, le=86_400)] = 3

    def __post_init__(self) -> None:
        if self.min_bet > self.max_bet:
            raise ValueError(f"min_bet {self.min_bet} is above max_bet {self.max_bet}")

    def dealer_draws(self, total: int, soft: bool) -> bool:
        return total < 17 or (total == 17 and soft and self.hit_soft_17)

    @property
    def has_hole_card(self) -> bool:
        return self.peek != "none"

    def peeks_under(self, points: int) -> bool:
        return points in _PEEKS_UNDER[self.peek]

    def doubles(self, total: int, *, after_split: bool) -> bool:
        """Whether a hand of two cards may double."""
        allowed = self.double_after_split or not after_split
        return allowed and total in _DOUBLE_TOTALS[self.double_on]

    def blackjack_prize(self, bet: int) -> int:
        numerator, denominator = _RATIOS[self.blackjack_pays]
        return bet * numerator // denominator

    def insurance_price(self, bet: int) -> int:
        numerator, denominator = _RATIOS[self.insurance_stake]
        return bet * numerator // denominator

    def require_room_for(self, spots: int) -> None:
        """Refuses rules under which one round could use up more than a full shoe."""
        # Counting aces as 1, a player's hand ends on at most 30 points and the dealer's on 26.
        # A deck holds 340 points.
        if spots * self.max_hands * 30 + 26 > 340 * self.decks:
            raise bad_input(
                f"{spots} spots, each split into {self.max_hands} hands, could need more cards "
                f"in one round than a {self.decks}-deck shoe holds; add decks, or allow fewer hands"
            )


# What a new game starts from. To change a default for new games, set it here: the defaults in
# `Rules` give stored rounds their meaning, and never change.
NEW_GAME = Rules()


class Game(Struct, frozen=True, gc=False):
    """One version of a named set of rules."""

    name: str
    version: int
    rules: Rules


def changed(rules: Rules, typed: Mapping[str, str]) -> Rules:
    """`rules` with values as a person types them, in any case and with stray spaces."""
    values = msgspec.structs.asdict(rules)
    values |= {key.strip().lower(): value.strip().lower() for key, value in typed.items()}
    try:
        return msgspec.convert(values, Rules, strict=False)
    except msgspec.ValidationError as error:
        raise bad_input(error) from error


def parse_settings(words: list[str]) -> dict[str, str]:
    """Reads KEY=VALUE words."""
    for word in words:
        if "=" not in word:
            raise bad_input(f"expected KEY=VALUE, got {word!r}")
    return dict(word.split("=", 1) for word in words)
