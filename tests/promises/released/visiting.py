"""Visits a site as its players, its staff and an operator's program would."""

import html
import re
import time
from base64 import b32decode

import requests
from django_otp.oath import hotp

from tests.support.live import Client
from tests.support.services import until

PASSWORD = "seventeen quiet lanterns"


def one_time_code(site, key):
    now = time.time() + int(site.environment["CASINO_TEST_SHIFT_SECONDS"])
    return f"{hotp(b32decode(key), int(now // 30)):06}"


class Browser(Client):
    """A client that has cookies in place of a token, and fills in forms."""

    def __init__(self, site, cookies=()):
        super().__init__(site.port, "")
        self.url, self.headers = site.url, {}
        for name, value in dict(cookies).items():
            self.http.cookies.set(name, value, domain="127.0.0.1")

    @property
    def cookies(self):
        return requests.utils.dict_from_cookiejar(self.http.cookies)

    def open(self, path):
        page = self.http.get(self.url + path, timeout=60)
        if token := re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text):
            self.headers = {"X-CSRFToken": token[1]}
        return page

    def submit(self, path, form_at=None, **fields):
        self.open(form_at or path)
        page = self.http.post(self.url + path, fields, headers=self.headers, timeout=60)
        self.open("/")  # Signing in changes the CSRF token.
        return page


class Program(Client):
    """A caller of the operator's API."""

    def __init__(self, site, key):
        super().__init__(site.port, key, "Bearer")

    def call(self, method, path, body=None, **options):
        return super().call(method, f"operator/{path}", body, **options)

    def do(self, method, path, **body):
        """The answer to a call that must succeed."""
        answer = self.call(method, path, None if method == "GET" else body)
        assert answer.ok, answer.text
        return answer.json()

    def protect(self, outside_id, what, **change):
        seen = self.do("GET", f"players/{outside_id}/protection")["revision"]
        path = f"players/{outside_id}/{what}"
        return self.do("PUT", path, seen=seen, reason=f"The shop sets {what}", **change)


def finish_round(*players):
    """Passes and stands for each of the players at one table, until the round ends."""
    while players[0].look()["phase"] in ("insurance", "playing"):
        for player in players:
            for move in {"pass", "stand"} & set(player.look()["you"]["legal"]):
                assert "error" not in player.send(move)


def play(player, rounds):
    for _ in range(rounds):
        until(lambda: player.look()["phase"] == "betting")
        assert "error" not in player.deal()
        finish_round(player)


def leave_in_play(*players):
    """Deals until a round stops at a decision."""
    while players[0].look()["phase"] != "playing":
        finish_round(*players)
        until(lambda: players[0].look()["phase"] == "betting")
        for spot, player in enumerate(players, 1):
            player.look()
            assert "error" not in player.send("bet", bets={spot: 1000}, client_seed=f"seed{spot}")
        for player in players:
            player.look()
            assert "error" not in player.send("deal")
    return players[0].look()


def guest(site):
    browser = Browser(site)
    browser.submit("/play", "/", game="patient").raise_for_status()
    return browser.sit("patient")


def account(site, name):
    browser = guest(site)
    form = {"email": "player@example.org", "password1": PASSWORD, "password2": PASSWORD}
    assert browser.submit("/signup", username=name, **form).url.endswith("/lobby")
    return browser


def operate(console, path, reason="For the stored site", **fields):
    """Sends one of the console's forms, and says that it has seen what the form showed."""
    form = console.open(f"/admin/{path}/")
    if seen := re.search(r'name="seen" value="([^"]*)"', form.text):
        fields["seen"] = html.unescape(seen[1])
    page = console.submit(f"/admin/{path}/", reason=reason, **fields)
    assert page.history, page.text  # Only an action that was done redirects.


def deal_in_room(room, members):
    """Each member bets another amount, so that their stacks are likely to differ."""
    for number, member in enumerate(members, 1):
        member.look(member.get(f"rooms/{room}")["table"])
        until(lambda member=member: "bet" in member.look()["you"]["legal"])
        you = member.view["you"]["player"]
        [spot] = [each["spot"] for each in member.view["reserved"] if each["player"] == you]
        assert "error" not in member.send("bet", bets={spot: 1000 * number})
    for member in members:
        member.look()
        assert "error" not in member.send("deal")


def play_room_out(room, members):
    """Plays the rounds that are left, and returns the room's last view."""

    def view():
        return members[0].get(f"rooms/{room}")

    for member in members:
        member.look(view()["table"])
    finish_round(*members)
    for _ in range(view()["rounds_left"]):
        deal_in_room(room, members)
        finish_round(*members)
    until(lambda: view()["status"] == "ended")
    return view()
