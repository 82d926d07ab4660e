"""Files that a browser saves, spreadsheets among them, sent a piece at a time."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from tempfile import TemporaryFile

from django.http import StreamingHttpResponse
from django.utils.formats import get_format
from django.utils.http import content_disposition_header


def attachment(
    name: str, pieces: Iterable[str | bytes], content_type: str = "text/plain; charset=utf-8"
) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(pieces, content_type=content_type, headers=headers)


_ROWS_IN_A_CHUNK = 500


def in_chips(cents: int) -> Decimal:
    """An exact amount, which a spreadsheet reads as a number even when it is negative."""
    return Decimal(cents).scaleb(-2)


def csv_response(
    filename: str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    from_cursor: bool = False,
) -> StreamingHttpResponse:
    """Streams the rows as CSV. In a language with a decimal comma, semicolons separate fields.

    With `from_cursor`, all the rows are read before any is sent. An open cursor holds a snapshot,
    so SQLite's log would grow for as long as the client paused.
    """
    decimal_comma = get_format("DECIMAL_SEPARATOR") == ","
    chunks = _chunks(chain([header], rows), decimal_comma)
    pieces = _through_file(chunks) if from_cursor else chunks
    return attachment(filename, pieces, "text/csv; charset=utf-8")


def _chunks(rows: Iterator[Sequence[object]], decimal_comma: bool) -> Iterator[str]:
    yield "\ufeff"  # Without it, Excel does not read the file as UTF-8.
    while chunk := list(islice(rows, _ROWS_IN_A_CHUNK)):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=";" if decimal_comma else ",")
        writer.writerows([_cell(value, decimal_comma) for value in row] for row in chunk)
        yield text.getvalue()


def _through_file(chunks: Iterator[str]) -> Iterator[bytes]:
    with TemporaryFile() as file:
        file.writelines(chunk.encode() for chunk in chunks)
        file.seek(0)
        yield from iter(partial(file.read, io.DEFAULT_BUFFER_SIZE), b"")


def _cell(value: object, decimal_comma: bool) -> object:
    if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@＝＋－＠")):
        return f"'{value}"  # The quote keeps a spreadsheet from running the text as a formula.
    if isinstance(value, datetime):
        # The offset is left out, because spreadsheets would then read the time as text.
        return f"{value:%Y-%m-%d %H:%M:%S}"
    if isinstance(value, Decimal) and decimal_comma:
        return str(value).replace(".", ",")
    return value
