"""Reads JSON lines as they may arrive: with a BOM, CRLF or blank lines."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import IO

from tables.auditing.findings import UnusableError

MOST_LINE_BYTES = 256 * 2**20  # A checkpoint of two million streams fits.


def lines(file: IO[bytes]) -> Iterator[bytes]:
    """From the file's position. It never reads ahead, so `tell` gives the next line's place."""
    while line := file.readline(MOST_LINE_BYTES):
        if len(line) == MOST_LINE_BYTES:
            raise UnusableError(f"A line is longer than {MOST_LINE_BYTES // 2**20} MiB.")
        line = line.removeprefix(BOM_UTF8)
        if line and not line.isspace():
            yield line
