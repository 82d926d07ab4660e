"""Checks an export or a round record, with no database and no secret."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import IO, NamedTuple

import msgspec

from casino.proof import files, parallel
from casino.proof.checking import (
    AuditContext,
    PartReport,
    ProgressCallback,
    check_ledger,
    check_part,
)
from casino.proof.checkpoints.pins import pinned_heads
from casino.proof.checkpoints.trust import trusted_checkpoints
from casino.proof.checks.books import Books
from casino.proof.checks.findings import Findings, UnusableError
from casino.proof.checks.fold import Fold
from casino.proof.checks.records import Record, read_record
from casino.proof.export import End, EventLine, Header
from casino.proof.files import UNREADABLE
from casino.proof.kept import Kept, genuine_receipts
from ledger import chain
from ledger.chain import Entry

PART_BYTES = 2 * 2**20
_EVENT_BYTES = 250  # A typical size, for estimating the number of events.
_EDGE_BYTES = 4096  # An export's header and its last line each fit in this.

_decode_line = msgspec.json.Decoder(EventLine).decode


class _Slice(NamedTuple):
    """Whole streams: the bytes from `start` to `stop`, and the names from `since` to `until`."""

    start: int
    stop: int
    since: str
    until: str | None


def is_export(path: Path) -> bool:
    with path.open("rb") as file:
        files.refuse_utf_16(file)
        return _header(file) is not None


def record_in(path: Path) -> Record:
    with path.open("rb") as file:
        text = file.read(files.MOST_RECORD_BYTES + 1)
    if len(text) > files.MOST_RECORD_BYTES:
        raise UnusableError(
            "This does not begin as an export does, and a round record is at most "
            f"{files.MOST_RECORD_BYTES // 2**20} MiB."
        )
    return read_record(text.removeprefix(BOM_UTF8))


def verify_export(
    path: Path,
    kept: Kept | None = None,
    on_progress: ProgressCallback = lambda done, total: None,
) -> Findings:
    findings = Findings()
    with path.open("rb") as file:
        header = _header(file)
        if header is None:
            raise UnusableError("This does not begin as an export does.")
        own = islice(files.lines(file), header.checkpoints)
        with pinned_heads(trusted_checkpoints(own, None, kept, findings)) as pins:
            start = file.tell()
            stop, end = _end(file, start)
            check_slices = partial(_check_slices, path, start, stop, on_progress)
            check_ledger(check_slices, pins, genuine_receipts(kept, findings), findings, Books())
    findings.doubt_unsigned(findings.events - findings.signed_events)
    if end is None:
        findings.fault("format", "The export has been cut short: its last line is missing.")
    elif end.events != findings.events:
        message = f"The last line counts {end.events} events, but there are {findings.events}."
        findings.fault("format", message)
    if not findings.events:
        findings.fault("format", "The export has no events, and no ledger is empty.")
    findings.doubt("That the site's balances and reports follow from these events: `audit` does")
    return findings


def _header(file: IO[bytes]) -> Header | None:
    is_meant_as_one = re.search(rb'"export"\s*:', file.read(_EDGE_BYTES))
    if not is_meant_as_one:
        return None
    file.seek(0)
    try:
        header = msgspec.json.decode(next(files.lines(file)), type=Header)
    except UNREADABLE as error:
        raise UnusableError(
            f"An export has one JSON object to a line, and its first cannot be read: {error}"
        ) from error
    if header.format_version != chain.FORMAT_VERSION:
        raise UnusableError(
            f"This export has format version {header.format_version}, and this release knows "
            f"only version {chain.FORMAT_VERSION}. Check it with a later release."
        )
    return header


def _end(file: IO[bytes], start: int) -> tuple[int, End | None]:
    """Where the events stop, and the last line if it is there."""
    size = file.seek(0, 2)
    place = file.seek(max(start, size - _EDGE_BYTES))
    before, newline, last = file.read().rstrip().rpartition(b"\n")
    try:
        return place + len(before + newline), msgspec.json.decode(last, type=End)
    except UNREADABLE:
        return size, None


def _check_slices(
    path: Path, start: int, stop: int, on_progress: ProgressCallback, context: AuditContext
) -> Iterator[PartReport]:
    about = (stop - start) // _EVENT_BYTES
    done, work = 0, partial(_check_slice, path, context)
    for part_report in parallel.run(
        work, _slices(path, start, stop), parallel.process_count(about)
    ):
        done += part_report.findings.events
        on_progress(done, max(done, about))
        yield part_report
    on_progress(done, done)


def _slices(path: Path, start: int, stop: int) -> Iterator[_Slice]:
    since = ""
    with path.open("rb") as file:
        while found := _next_stream(file, start + PART_BYTES, stop):
            yield _Slice(start, found[0], since, found[1])
            start, since = found
    yield _Slice(start, stop, since, None)


def _next_stream(file: IO[bytes], place: int, stop: int) -> tuple[int, str] | None:
    """Where the next stream begins, and its name."""
    file.seek(place)
    file.readline(files.MOST_LINE_BYTES)
    name = None
    for line in files.lines(file):
        try:
            stream = _decode_line(line).stream
        except UNREADABLE:
            continue
        if name is not None and stream != name:
            begins = file.tell() - len(line)
            return (begins, stream) if begins < stop else None
        name = stream
    return None


def _check_slice(path: Path, context: AuditContext, part: _Slice) -> PartReport:
    findings = Findings()
    with path.open("rb") as file:
        grouped = groupby(_entries(file, part, findings), attrgetter("stream"))
        streams = ((Fold(name, findings), entries) for name, entries in grouped)
        return check_part(context, (part.since, part.until), streams, findings)


def _entries(file: IO[bytes], part: _Slice, findings: Findings) -> Iterator[Entry]:
    """Streams must be in order, since otherwise one could appear twice with two histories."""
    file.seek(part.start)
    stream, version = part.since, 0
    for text in files.lines(file):
        if file.tell() > part.stop:
            return
        try:
            line = _decode_line(text)
            stored_hash = bytes.fromhex(line.hash)
        except (*UNREADABLE, ValueError) as error:
            message = f"The line at byte {file.tell() - len(text)} is no event: {error}."
            findings.fault("format", message, stream, version + 1)
            continue
        if line.stream < stream or (part.until is not None and line.stream >= part.until):
            findings.fault("format", "This event is out of order.", line.stream, line.version)
            continue
        stream, version = line.stream, line.version
        yield Entry(stream, version, line.type, line.at, line.payload, stored_hash)
