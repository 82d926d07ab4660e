"""Why a command is turned down: a code for programs and a sentence for people."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

# Every code that the site can answer with. The API's schema lists them from here.
Code = Literal[
    "bad_input", "bad_bet", "not_signed_in", "forbidden", "excluded", "not_found", "stale",
    "id_reused", "illegal_move", "not_your_turn", "spot_taken", "table_paused", "table_closed",
    "insufficient_funds", "limit_reached", "name_taken", "cursor_expired", "cursor_restored",
    "rate_limited", "unavailable",
]  # fmt: skip
# The referee may also find that a case ends too soon.
RefereeCode = Literal[Code, "missing_card", "missing_move"]


def gettext_noop(sentence: str) -> str:
    """Marks a sentence for the translators; the site translates it when it answers."""
    return sentence


class Refusal(Struct, frozen=True):
    code: RefereeCode
    sentence: str
    values: dict[str, object] | None = None
    cause: "Refusal | None" = None  # Its message fills in the sentence's `%(cause)s`.
    details: dict[str, str | None] | None = None  # More fields for programs.

    @property
    def message(self) -> str:
        return self.worded(gettext_noop)

    def worded(self, translate: Callable[[str], str]) -> str:
        values = {"cause": self.cause.worded(translate)[:300]} if self.cause else self.values
        return translate(self.sentence) % values if values else translate(self.sentence)


class RefusedError(Exception):
    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.message)
        self.refusal = refusal


def bad_input(cause: object, **values: object) -> RefusedError:
    """`cause` is an exception, or a sentence with any `values` that it names."""
    sentence = gettext_noop("That input cannot be used: %(cause)s")
    detail = Refusal("bad_input", str(cause), values)
    return RefusedError(Refusal("bad_input", sentence, cause=detail))


STALE = Refusal("stale", gettext_noop("The table has moved on since you last saw it."))
PAUSED = Refusal("table_paused", gettext_noop("This table is paused."))
CLOSED = Refusal("table_closed", gettext_noop("This table is closed. Choose another in the lobby."))
RETIRED = Refusal("table_closed", gettext_noop("This game is no longer offered."))
NOT_YOUR_TURN = Refusal("not_your_turn", gettext_noop("It is not your turn."))
SPOT_TAKEN = Refusal("spot_taken", gettext_noop("That spot belongs to another player."))
TABLE_FULL = Refusal("spot_taken", gettext_noop("Every spot at this table is taken."))
NO_FUNDS = Refusal("insufficient_funds", gettext_noop("You do not have enough chips for that."))
NO_SEAT = Refusal("spot_taken", gettext_noop("You have no seat at this table, but you may watch."))
OUT = Refusal("insufficient_funds", gettext_noop("Your stack is below the minimum bet."))
OVER_LIMIT = Refusal("limit_reached", gettext_noop("That would take you past your daily limit."))
EXCLUDED = Refusal("excluded", gettext_noop("Your account cannot stake chips at present."))
PART_OF_A_CHIP = Refusal("bad_bet", gettext_noop("A bet is a whole number of chips."))


def _illegal(sentence: str) -> Refusal:
    return Refusal("illegal_move", sentence)


BETS_CLOSED = _illegal(gettext_noop("Bets are closed until the next round."))
NO_BET = _illegal(gettext_noop("Place a bet first."))
NO_LAST_BET = _illegal(gettext_noop("You had no bet in this table's last round."))
ALREADY_READY = _illegal(gettext_noop("You are ready; the deal waits for the other players."))
NO_INSURANCE = _illegal(gettext_noop("Insurance is not on offer to you now."))
INSURANCE_FIRST = _illegal(gettext_noop("Insurance is answered before any hand is played."))
NO_HAND = _illegal(gettext_noop("No hand is in play."))
NO_HIT = _illegal(gettext_noop("A split ace gets only one card."))
NO_DOUBLE = _illegal(gettext_noop("This hand cannot be doubled."))
NO_SPLIT = _illegal(gettext_noop("This hand cannot be split."))
NO_SURRENDER = _illegal(gettext_noop("This hand cannot be surrendered."))
ALREADY_OPEN = _illegal(gettext_noop("That table is already open."))
ALREADY_PAUSED = _illegal(gettext_noop("That table is already paused."))
NOT_PAUSED = _illegal(gettext_noop("That table is not paused."))
ALREADY_CLOSED = _illegal(gettext_noop("That table is already closed."))
ALREADY_ENDED = _illegal(gettext_noop("That round has already ended."))
