"""Fills in a site's forms over HTTP, as a browser without scripts would."""

import time
from html.parser import HTMLParser
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from typing import NamedTuple
from urllib.parse import urlencode


class Post(NamedTuple):
    """The form that `page` sends to `action`, or else to itself, with these fields changed."""

    page: str
    fields: dict[str, str] = {}
    action: str = ""
    # A success is a redirect, unless the page that answers holds this text.
    shows: str = ""
    # Where a refusal is a redirect too, the page that a success leads to holds this text.
    then_shows: str = ""


class _Forms(HTMLParser):
    """Collects what each form would send if nothing were typed, by the form's action."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.by_action: dict[str, dict[str, str]] = {}
        self._fields: dict[str, str] = {}
        self._select = ""
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "form":
            is_post = given.get("method", "").lower() == "post"
            self._fields = self.by_action.setdefault(given.get("action", ""), {}) if is_post else {}
        elif tag == "select":
            self._select = given.get("name", "")
        elif tag == "option" and ("selected" in given or self._select not in self._fields):
            self._fields[self._select] = given.get("value", "")
        elif tag == "input" and "name" in given:
            if given.get("type") not in ("checkbox", "radio"):
                self._fields[given["name"]] = given.get("value", "")
            elif "checked" in given:
                self._fields[given["name"]] = given.get("value", "on")


class FormFiller:
    def __init__(self, port: int, cookies: str = "") -> None:
        self._port, self._cookies = port, SimpleCookie(cookies)

    def send(self, post: Post) -> float:
        """Opens the page and sends its form, which must succeed. Returns the post's seconds."""
        address, page = self._open(post.page)
        forms, action = _Forms(page).by_action, post.action or address
        # A post that a script makes has no form, and borrows the CSRF token of the page's first.
        fields = (forms.get(action) or forms.get("") or next(iter(forms.values()))) | post.fields
        start = time.perf_counter()
        status, answer, onward = self._request(action, urlencode(fields))
        seconds = time.perf_counter() - start
        if not (status == 200 and post.shows in answer if post.shows else status == 302):
            raise RuntimeError(f"{action} answered {status}, and not as a success does")
        if post.then_shows and post.then_shows not in self._open(onward)[1]:
            raise RuntimeError(f"{action} did not lead to {post.then_shows!r}")
        return seconds

    def _open(self, path: str) -> tuple[str, str]:
        """The address and text of the page at the end of any redirects."""
        _, page, onward = self._request(path)
        return self._open(onward) if onward else (path, page)

    def _request(self, path: str, body: str | None = None) -> tuple[int, str, str]:
        headers = {
            "Cookie": "; ".join(f"{c.key}={c.value}" for c in self._cookies.values() if c.value),
            "Content-Type": "application/x-www-form-urlencoded",
        }
        connection = HTTPConnection("127.0.0.1", self._port)
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        text = response.read().decode()
        connection.close()
        for cookie in response.headers.get_all("Set-Cookie", []):
            self._cookies.load(cookie)
        return response.status, text, response.headers.get("Location", "")
