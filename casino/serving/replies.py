"""Django's reply to one request, made on a lane's threads a piece at a time.

No thread is held between pieces, so a reader who pauses costs only memory. Other requests use the
thread's database connection meanwhile: a streamed view must hold no cursor or transaction open
where it yields.
"""

import threading
from collections.abc import Iterable, Iterator
from typing import Any, cast

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpResponseBase
from django.utils import translation
from starlette.types import Message

from tables.coaching import calculator_process

PIECE_BYTES = 64 * 1024
_WITHOUT_BODY = (204, 304)


class DjangoReply:
    def __init__(self, django: WSGIHandler, environ: dict[str, Any]) -> None:
        self.client_left = threading.Event()
        self.finished = False
        self._django, self._environ = django, environ
        self._response: HttpResponseBase | None = None
        self._language = settings.LANGUAGE_CODE
        self._chunks: Iterator[bytes] = iter(())
        self._ahead: bytes | None = b""

    def next_messages(self) -> list[Message]:
        """Returns the next ASGI messages, or none once the client has left."""
        try:
            if self.client_left.is_set():
                raise calculator_process.AbandonedError
            return [self._piece()] if self._response is not None else [self._start(), self._piece()]
        except BaseException as error:
            self.close()
            if isinstance(error, calculator_process.AbandonedError):
                return []
            raise

    def close(self) -> None:
        self.finished = True
        if self._response is not None:
            self._response.close()

    def _start(self) -> Message:
        start: Message = {"type": "http.response.start"}

        def start_response(status: str, headers: list[tuple[str, str]]) -> Any:
            start["status"] = int(status[:3])
            start["headers"] = [
                (name.lower().encode(), value.strip().encode("latin-1"))
                for name, value in headers
                if start["status"] not in _WITHOUT_BODY or name.lower() != "content-length"
            ]

        with calculator_process.abandoned_when(self.client_left):
            self._response = self._django(self._environ, cast(Any, start_response))
        self._language = translation.get_language() or self._language
        if start["status"] not in _WITHOUT_BODY and self._environ["REQUEST_METHOD"] != "HEAD":
            self._chunks = iter(cast(Iterable[bytes], self._response))
        return start

    def _piece(self) -> Message:
        # One chunk is read ahead, so that the message with the last byte also ends the reply. A
        # client may open a socket as soon as it has that byte, and a later end would cut it off.
        body = bytearray()
        if translation.get_language() != self._language:
            translation.activate(self._language)  # Another request has used this thread since.
        while self._ahead is not None and len(body) < PIECE_BYTES:
            body += self._ahead
            self._ahead = next(self._chunks, None)
        if self._ahead is None:
            self.close()
        return {"type": "http.response.body", "body": bytes(body), "more_body": not self.finished}
