"""A webhook's receiver on loopback, for a site that runs on a past date.

The usual receiver would refuse each of that site's messages as too old.
"""

import json
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook


class Receiver(ThreadingHTTPServer):
    """Set `secret`. While `is_up`, each item that it signed is kept in `taken`, under its id."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.secret, self.is_up, self.taken = "", True, {}
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def status_for(self, headers, body):
        if not self.is_up:
            return 503
        sent_at = datetime.fromtimestamp(int(headers["webhook-timestamp"]), UTC)
        signature = Webhook(self.secret).sign(headers["webhook-id"], sent_at, body)
        if signature not in headers["webhook-signature"].split():
            return 401
        self.taken[headers["webhook-id"]] = json.loads(body)
        return 204


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.send_response(self.server.status_for(self.headers, body))
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments):
        pass
