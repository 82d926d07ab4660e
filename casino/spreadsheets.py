"""CSV downloads that are streamed, and in which text never becomes a formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

_ROWS_IN_A_CHUNK = 500


def in_chips(cents: int) -> Decimal:
    """An exact amount, which a spreadsheet reads as a number even when it is negative."""
    return Decimal(cents).scaleb(-2)


def csv_response(
    filename: str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    decimal_comma: bool = False,
) -> StreamingHttpResponse:
    """Spreadsheets that write a decimal comma also expect semicolons between fields."""
    return StreamingHttpResponse(
        _chunks(chain([header], rows), decimal_comma),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


def _chunks(rows: Iterator[Sequence[object]], decimal_comma: bool) -> Iterator[str]:
    yield "\ufeff"  # Without it, Excel does not read the file as UTF-8.
    while chunk := list(islice(rows, _ROWS_IN_A_CHUNK)):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=";" if decimal_comma else ",")
        writer.writerows([_cell(value, decimal_comma) for value in row] for row in chunk)
        yield text.getvalue()


def _cell(value: object, decimal_comma: bool) -> object:
    if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@＝＋－＠")):
        return f"'{value}"
    if isinstance(value, Decimal) and decimal_comma:
        return str(value).replace(".", ",")
    return value
