"""Another product's web site, on loopback."""

import threading
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

PAGE = """<!doctype html><html lang="en"><title>The club</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<script>heard = []; addEventListener("message", ({ data }) => heard.push(data))</script>
<body style="margin: 0; height: 100vh; display: grid; grid-template-rows: auto 1fr">
<h1 style="margin: 8px; font: 20px sans-serif">The club</h1>"""
FRAME = '<iframe title="Blackjack" style="width: 100%; height: 100%; border: 0" src="{}"></iframe>'


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        framed = parse_qs(urlsplit(self.path).query).get("frame", [])
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write((PAGE + "".join(FRAME.format(escape(url)) for url in framed)).encode())

    def log_message(self, *_):
        pass


@contextmanager
def other_site():
    """Yields its port. `/?frame=URL` frames that address, and keeps its messages in `heard`.

    To a browser, `localhost` is another site than a casino on 127.0.0.1. Another port of 127.0.0.1
    is another origin of the same site, and so shares its cookies.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server.server_port
        server.shutdown()
