"""Reads JSON lines as they may arrive: with a BOM, CRLF or blank lines."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from io import BufferedReader
from typing import IO

import msgspec

from casino.proof.checks.findings import UnusableError

UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)
MOST_RECORD_BYTES = 16 * 2**20
MOST_LINE_BYTES = 256 * 2**20  # A checkpoint of two million streams fits.
# A byte order mark, or two ASCII characters with a NUL beside each.
_UTF_16 = re.compile(rb"\xff\xfe|\xfe\xff|([^\0]\0){2}|(\0[^\0]){2}")


def refuse_utf_16(file: BufferedReader, what: str = "This") -> None:
    """Refuses UTF-16, which PowerShell's `>` and Notepad may save. It consumes no input."""
    if _UTF_16.match(file.peek(4)):
        raise UnusableError(f"{what} is saved as UTF-16. Save it as UTF-8, and try again.")


def lines(file: IO[bytes]) -> Iterator[bytes]:
    """Yields the non-blank lines. It never reads ahead, so `tell` gives the next line's place."""
    while line := file.readline(MOST_LINE_BYTES):
        if len(line) == MOST_LINE_BYTES:
            raise UnusableError(f"A line is longer than {MOST_LINE_BYTES // 2**20} MiB.")
        line = line.removeprefix(BOM_UTF8)
        if line and not line.isspace():
            yield line
