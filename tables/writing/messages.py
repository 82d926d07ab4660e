"""What goes into the write path, and what comes out."""

from collections.abc import Sequence

from msgspec import Struct, field

from ledger import clock
from ledger.chain import Entry
from ledger.refusals import Refusal, gettext_noop
from tables.blackjack.commands import Command
from tables.blackjack.state import Table
from tables.reading.snapshots import TableSnapshot

NOT_SIGNED_IN = Refusal("not_signed_in", gettext_noop("Sign in, or send a valid API token."))
NOT_FOUND = Refusal("not_found", gettext_noop("There is no such table."))
ID_REUSED = Refusal("id_reused", gettext_noop("That id was already used for another command."))
RATE_LIMITED = Refusal("rate_limited", gettext_noop("Too many commands; slow down a little."))
UNAVAILABLE = Refusal(
    "unavailable", gettext_noop("The casino cannot answer just now. Send the same command again.")
)
# Clients see the next two as UNAVAILABLE.
TABLE_FAILED = Refusal(UNAVAILABLE.code, UNAVAILABLE.sentence, kind="failed")
BUSY = Refusal(UNAVAILABLE.code, UNAVAILABLE.sentence, kind="busy")


class Request(Struct):
    table: str
    # With no command, the table only applies what is due: a deadline, new rules or a pause.
    command: Command | None = None
    arrived_at: int = field(default_factory=lambda: clock.now())
    sender: object = None  # The socket or the future that awaits the answer.
    # Sends the table to its watchers, which is needed after a change made outside the writer.
    announce: bool = False


class WriteResult(Struct):
    """One thing that happened at a table, or the answer to a request, or both."""

    request: Request | None  # This is None for something that the table did by itself.
    # This is None if there is no such table, or if it is not known whether the commit happened.
    snapshot: TableSnapshot | None = None
    entries: Sequence[Entry] = ()
    refusal: Refusal | None = None
    # The table before `entries`. It is None if nothing new happened, as for a repeated command.
    before: Table | None = None
