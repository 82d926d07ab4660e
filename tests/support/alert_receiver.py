"""A webhook on loopback for CASINO_ALERT_URL, which also stands in for ntfy and Pushover."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

SECRET = "s3cret-path"


class AlertReceiver(ThreadingHTTPServer):
    """Keeps each message in `taken`, or in `refused` while `status` is an error."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"json://127.0.0.1:{self.server_port}/{SECRET}?rto=60"
        self.status = 200
        self.taken: list[dict[str, Any]] = []
        self.refused: list[dict[str, Any]] = []
        self.authorization: str | None = None
        self.called = threading.Event()
        self.answering = threading.Event()  # While it is clear, every caller is kept waiting.
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def titles(self) -> list[str]:
        return [message["title"].partition(": ")[2] for message in self.taken]

    def __exit__(self, *error: object) -> None:
        self.answering.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: AlertReceiver

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if "filename=" in self.path:  # By default, ntfy takes no files.
            return self._answer(400)
        message = json.loads(body) if body.startswith(b"{") else dict(parse_qsl(body.decode()))
        if self.path == "/" and len(message["message"].encode()) > 4096:  # This is ntfy's limit.
            return self._answer(400)
        self.server.authorization = self.headers["Authorization"]
        self.server.called.set()
        self.server.answering.wait()
        status = self.server.status
        (self.server.taken if status == 200 else self.server.refused).append(message)
        return self._answer(status)

    def do_GET(self) -> None:
        self._answer(200)

    def _answer(self, status: int) -> None:
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments: Any) -> None:
        pass
