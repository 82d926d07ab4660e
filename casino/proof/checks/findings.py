"""What a check found wrong or could not prove. Lists are capped, however bad the ledger is."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, field

from casino.proof.randomness import CardCounts
from ledger.codec import encode
from tables.blackjack.state import round_id
from tables.wording.amounts import chips

Check = Literal[
    "format", "chain", "proof", "play", "payment", "balance", "limit", "rules", "chips",
    "projection", "checkpoint", "receipt", "transfer", "room",
]  # fmt: skip

MOST_LISTED = 50
MOST_LISTED_FOR_A_STREAM = 12
MOST_EXAMPLES = 5
_LONGEST_LINE = 600

# The keys of `Findings.voids` for a void that no account ordered.
SITE, COMMAND_LINE = "site", "command line"


class UnusableError(Exception):
    """The input is not something that can be checked at all."""


def printable(text: str) -> str:
    """Escapes and shortens text, since damaged data must not control or flood a terminal."""
    short = text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}..."
    return "".join([each if each.isprintable() else ascii(each)[1:-1] for each in short])


class Fault(Struct, frozen=True):
    check: Check
    message: str
    stream: str = ""
    version: int | None = None
    round: int | None = None

    @property
    def round_id(self) -> str | None:
        return round_id(self.stream.removeprefix("table:"), self.round) if self.round else None

    def __str__(self) -> str:
        place = [self.stream] if self.stream else []
        place += [] if self.version is None else [f"version {self.version}"]
        place += [f"round {self.round_id}"] if self.round else []
        return f"[{self.check}] {', '.join(place)}{': ' if place else ''}{self.message}"


class Findings(Struct):
    faults: list[Fault] = []
    fault_count: int = 0
    streams: int = 0
    events: int = 0
    signed_events: int = 0
    rounds: int = 0  # Rounds that were dealt again from their seeds, with the same result.
    receipts: int = 0  # Receipts whose rounds are in the ledger as they were signed.
    cards: CardCounts = field(default_factory=CardCounts)
    # Rounds voided after the deal, by SITE, COMMAND_LINE or the number of an account.
    voids: Counter[str] = field(default_factory=Counter)
    complete: bool = True  # False if the audit started from a mark.
    coverage: list[str] = []  # Sentences on what an audit checked, and what it took on trust.
    _doubts: Counter[str] = field(default_factory=Counter)
    _examples: dict[str, list[str]] = {}

    def fault(
        self,
        check: Check,
        message: str,
        stream: str = "",
        version: int | None = None,
        round: int | None = None,
    ) -> None:
        self.fault_count += 1
        self._list(Fault(check, printable(message), printable(stream), version, round))

    def doubt(self, what: str, example: str | None = None) -> None:
        """Notes something that was not proved, and is not known to be wrong."""
        self._doubts[what] += 1
        examples = self._examples.setdefault(what, [])
        if example is not None and len(examples) < MOST_EXAMPLES:
            examples.append(printable(example))

    def doubt_unsigned(self, events: int) -> None:
        if events > 0:
            self.doubt(f"The history of {events:,} events that no matching checkpoint covers")

    def include(self, other: "Findings") -> None:
        self.fault_count += other.fault_count
        self.streams += other.streams
        self.events += other.events
        self.signed_events += other.signed_events
        self.rounds += other.rounds
        self.receipts += other.receipts
        self.cards.include(other.cards)
        self.voids += other.voids
        for fault in other.faults:
            self._list(fault)
        self._doubts += other._doubts
        for what, examples in other._examples.items():
            self._examples[what] = (self._examples.get(what, []) + examples)[:MOST_EXAMPLES]

    def found(self, *checks: Check) -> list[Fault]:
        return [fault for fault in self.faults if fault.check in checks]

    def unproved(self) -> Iterator[str]:
        for what, examples in self._examples.items():
            more = self._doubts[what] - len(examples)
            listed = ", ".join(examples) + (f" and {more:,} more" if more else "")
            yield f"{what}: {listed}" if examples else printable(what)

    def _list(self, fault: Fault) -> None:
        # Each kind of check has its own cap, so that a flood of one kind hides no other.
        alike = [each for each in self.faults if each.check == fault.check]
        nearby = sum(each.stream == fault.stream for each in alike)
        if len(alike) < MOST_LISTED and nearby < MOST_LISTED_FOR_A_STREAM:
            self.faults.append(fault)


# The fields of events, records and projections that hold cents.
_MONEY = frozenset(
    ("amount", "balance", "bet", "bets", "held", "insurance", "net", "paid", "stake", "staked",
     "chips", "kept_chips", "stack")
)  # fmt: skip


def in_chips(cents: int) -> str:
    return f"{chips(cents)} chips"


def field_text(name: str, value: object) -> str:
    """A field's value as JSON, or in chips if it is an amount."""
    return in_chips(value) if name in _MONEY and type(value) is int else encode(value).decode()
