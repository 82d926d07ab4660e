"""Files that a browser saves, sent a piece at a time."""

from collections.abc import Iterable

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header


def attachment(
    name: str, pieces: Iterable[str | bytes], content_type: str = "text/plain; charset=utf-8"
) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(pieces, content_type=content_type, headers=headers)
