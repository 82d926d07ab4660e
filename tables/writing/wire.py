"""What crosses between the writer's process and the site's other processes."""

import pickle
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Raw, Struct, json, msgpack

from ledger.chain import Entry
from ledger.codec import encode, published
from ledger.refusals import Refusal
from ledger.wallets.state import WalletState
from tables.blackjack.commands import Command
from tables.blackjack.state import Table
from tables.reading.snapshots import TableSnapshot
from tables.writing.messages import Request, WriteResult

NO_EVENTS = published(())

# A request as the writer gets it: a ticket that its answer will carry, the table, the packed
# command, the time of arrival, whether a thread awaits it, and `announce`. Plain tuples are
# quickest to pickle.
Asked = tuple[int, str, bytes, int, bool, bool]
# One result for the play processes: its request's ticket or 0, its table, and a packed Update.
Posted = tuple[int, str, bytes]


class Update(Struct, gc=False):
    """A WriteResult as a socket or a REST command needs it, with its events ready to send."""

    request: Request | None  # This is None unless the request came from this process.
    snapshot: TableSnapshot | None = None
    events: Raw = NO_EVENTS
    refusal: Refusal | None = None
    since: int | None = None  # The table's version before `events`, or None if nothing is new.


class Updates(NamedTuple):
    """A batch's results. Every play process gets them, and unpacks only those that it needs."""

    posted: list[Posted]
    names: Mapping[int, str]  # The names of all the batch's players.


class Answer(NamedTuple):
    """The result of a request that a thread awaits."""

    ticket: int
    snapshot: TableSnapshot | None
    entries: Sequence[Entry]
    refusal: Refusal | None
    before: Table | None


class Health(NamedTuple):
    """The writer sends this to every process at each heartbeat, and each answers `Alive`."""

    can_commit: bool
    silent: set[str]  # The names of the processes that have stopped answering.


class Alive(NamedTuple):
    sockets: int  # How many clients' sockets the process has open.
    wants_metrics: bool = False


class Metrics(NamedTuple):
    text: bytes


_encode = msgpack.Encoder().encode
_decode = msgpack.Decoder(
    tuple[Table | None, dict[int, WalletState], list[Entry], bytes | None, int | None]
).decode
# Commands are sent as JSON, not pickled. msgspec omits a default only if the field holds that very
# object, and pickle copies strings, so a pickled command would be stored with its defaults.
pack_command = encode
unpack_command = json.Decoder(Command | None).decode


def pack_update(result: WriteResult) -> bytes:
    """Leaves out the names, which a batch's snapshots share."""
    snapshot = result.snapshot
    table, wallet_states = (snapshot.table, snapshot.wallet_states) if snapshot else (None, {})
    refusal = _pack_refusal(result.refusal)
    since = result.before.version if result.before else None
    return _encode((table, wallet_states, result.entries, refusal, since))


def unpack_update(packed: bytes, names: Mapping[int, str], request: Request | None) -> Update:
    table, wallet_states, entries, refusal, since = _decode(packed)
    snapshot = TableSnapshot(table, wallet_states, names) if table else None
    return Update(request, snapshot, published(entries), _unpack_refusal(refusal), since)


def names_in(results: Sequence[WriteResult]) -> dict[int, str]:
    shared = {id(each.snapshot.names): each.snapshot.names for each in results if each.snapshot}
    return {player: name for names in shared.values() for player, name in names.items()}


def pack_answer(ticket: int, result: WriteResult) -> Answer:
    return Answer(ticket, result.snapshot, result.entries, result.refusal, result.before)


def unpack_answer(answer: Answer, request: Request) -> WriteResult:
    return WriteResult(request, answer.snapshot, answer.entries, answer.refusal, answer.before)


def _pack_refusal(refusal: Refusal | None) -> bytes | None:
    """A refusal is pickled because it may hold lazy values, which are translated later."""
    return pickle.dumps(refusal) if refusal else None


def _unpack_refusal(packed: bytes | None) -> Refusal | None:
    return pickle.loads(packed) if packed else None
