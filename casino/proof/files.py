"""Reads JSON lines as they may arrive: with a BOM, CRLF or blank lines."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from io import BufferedReader
from typing import IO

import msgspec

from casino.proof.checks.findings import UnusableError
from ledger.keys import SAVED_AS_UTF_16, UTF_16

UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)
MOST_RECORD_BYTES = 16 * 2**20
MOST_LINE_BYTES = 256 * 2**20  # A checkpoint of two million streams fits.


def refuse_utf_16(file: BufferedReader, what: str = "This") -> None:
    """Refuses UTF-16, which PowerShell's `>` and Notepad may save. It consumes no input."""
    if UTF_16.match(file.peek(4)):
        raise UnusableError(f"{what} {SAVED_AS_UTF_16}")


def lines(file: IO[bytes]) -> Iterator[bytes]:
    """Yields the non-blank lines. It never reads ahead, so `tell` gives the next line's place."""
    while line := file.readline(MOST_LINE_BYTES):
        if len(line) == MOST_LINE_BYTES:
            raise UnusableError(f"A line is longer than {MOST_LINE_BYTES // 2**20} MiB.")
        line = line.removeprefix(BOM_UTF8)
        if line and not line.isspace():
            yield line
