"""A webhook's receiver on loopback, which checks each message with the standardwebhooks library."""

import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

from standardwebhooks import Webhook, WebhookVerificationError

PATH = "/hooks/s3cret-path?token=s3cret-query"


class Post(NamedTuple):
    path: str
    headers: dict[str, str]
    body: bytes
    connection: int  # The sender's port.


class WebhookReceiver(ThreadingHTTPServer):
    """Set `secret`. Items that `answer` gives a 2xx status are kept in `taken`."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = self.origin + PATH
        self.secret = ""
        self.answer: Callable[[dict[str, Any]], int] = lambda item: 204
        self.headers: dict[str, str] = {}  # These are added to each answer.
        self.posts: list[Post] = []
        self.taken: list[dict[str, Any]] = []
        self.dripping = b""  # If set, this is sent, and then a byte at a time without end.
        self.answering = threading.Event()  # While it is clear, every caller is kept waiting.
        self.answering.set()
        self.closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def ids(self) -> list[str]:
        return [item["id"] for item in self.taken]

    def __exit__(self, *error: object) -> None:
        self.closed.set()
        self.answering.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: WebhookReceiver
    protocol_version = "HTTP/1.1"

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        server, headers = self.server, {name.lower(): text for name, text in self.headers.items()}
        body = self.rfile.read(int(headers["content-length"]))
        server.posts.append(Post(self.path, headers, body, self.client_address[1]))
        server.answering.wait()
        if server.dripping:
            self.wfile.write(server.dripping)
            while not server.closed.wait(0.02):
                self.wfile.write(b"x")
            return
        try:
            item = Webhook(server.secret.strip()).verify(body, headers)
        except WebhookVerificationError:
            status = 401
        else:
            status = server.answer(item)
            if status < 300:
                server.taken.append(item)
        self.send_response(status)
        self.send_header("Location", f"{server.origin}/elsewhere")
        for name, value in server.headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments: Any) -> None:
        pass
