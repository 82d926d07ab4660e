"""The ledger as JSON lines: a header, the checkpoints, each stream's events, and a last line."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from casino.proof.checking import ProgressCallback
from casino.proof.checkpoints import stored
from casino.proof.checks.findings import UnusableError
from casino.proof.database.plan import cut_ledger
from ledger import chain, clock, store

NAME = "vingt-et-un"


class Header(Struct):
    export: str
    format_version: int
    at: int = 0
    # This many lines of checkpoints follow the header.
    checkpoints: Annotated[int, Meta(ge=0, le=2**31)] = 0


class EventLine(Struct, gc=False, forbid_unknown_fields=True):
    stream: str
    version: int
    type: str
    at: int
    payload: str
    hash: str


class End(Struct):
    end: str
    events: int


_encode_lines = msgspec.json.Encoder().encode_lines


def export_lines(on_progress: ProgressCallback = lambda done, total: None) -> Iterator[str]:
    """Yields the ledger in batches of whole lines, as it stood when the first was asked for."""
    newest = stored.newest_number()
    with cut_ledger(with_projections=False) as plan:
        yield _text([Header(NAME, chain.FORMAT_VERSION, clock.now(), stored.count(newest))])
        yield from checkpoint_lines(newest)
        done = 0
        for part in plan:
            entries = (entry for _, stream in part.streams() for entry in stream)
            while page := list(islice(entries, store.PAGE)):
                yield _text([EventLine(*entry[:5], _hex(entry.hash)) for entry in page])
                done += len(page)
                on_progress(done, plan.events)
        yield _text([End(NAME, done)])


def checkpoint_lines(last: int | None = None) -> Iterator[str]:
    for page in stored.pages(stored.newest_number() if last is None else last):
        yield "\n".join([*page, ""])


def latest_checkpoint_line() -> str:
    """All that an auditor needs to keep, since its hash covers every earlier checkpoint."""
    if (latest := stored.newest()) is None:
        raise UnusableError("No checkpoint is signed yet. `casino checkpoint` signs one now.")
    return f"{latest.line}\n"


def public_key_pem() -> str:
    return stored.to_pem(stored.current_key().public_key())


def _hex(stored_hash: object) -> str:
    """A damaged hash is exported as empty, so that `verify` can report its event."""
    return stored_hash.hex() if isinstance(stored_hash, bytes) else ""


def _text(lines: Iterable[Struct]) -> str:
    """Escapes all but ASCII, which no terminal or code page can change on the way to a file."""
    text = _encode_lines(lines).decode()
    if text.isascii():
        return text
    return re.sub(r"[^\x00-\x7f]+", lambda found: json.dumps(found[0])[1:-1], text)
