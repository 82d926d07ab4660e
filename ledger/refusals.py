"""Why a request is turned down: a code for programs and a sentence for people."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from msgspec import Struct

# Every code that the site can answer with. The API's schema lists them from here.
Code = Literal[
    "bad_input", "bad_bet", "not_signed_in", "forbidden", "excluded", "not_found", "stale",
    "id_reused", "illegal_move", "not_your_turn", "spot_taken", "table_paused", "table_closed",
    "insufficient_funds", "limit_reached", "name_taken", "cursor_expired", "cursor_restored",
    "rate_limited", "unavailable",
]  # fmt: skip
# The referee has two more codes, for a round that is given too few cards or moves.
RefereeCode = Literal[Code, "missing_card", "missing_move"]
# A kind is for the site's own code, and no client sees it.
#   already: things are as the request asks, so a repeat of a request may count as a success.
#   busy: another transaction has locked a row that the request needs.
#   failed: one table failed, while the rest of the site works.
Kind = Literal["judged", "already", "busy", "failed"]


def gettext_noop(sentence: str) -> str:
    """Marks a sentence for the translators; the site translates it when it answers."""
    return sentence


class Refusal(Struct, frozen=True):
    code: RefereeCode
    sentence: str
    values: dict[str, object] | None = None
    cause: "Refusal | None" = None  # Its message fills in the sentence's `%(cause)s`.
    details: dict[str, str | None] | None = None  # More fields for programs.
    kind: Kind = "judged"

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


def already(sentence: str) -> Refusal:
    return Refusal("illegal_move", sentence, kind="already")


@contextmanager
def unless_already_so() -> Iterator[None]:
    """Treats a request for what is already so as a success, which makes it safe to send again."""
    try:
        yield
    except RefusedError as error:
        if error.refusal.kind != "already":
            raise
