"""What visitors do and see, through Django's test client."""

import html
import re

from django.contrib.auth import get_user
from django.test import Client

from tests.support.gambler import Gambler

PASSWORD = "brass lantern 21"
WIN, LOSS, PUSH = "TS 9H TD 8C", "TS 9H 7D TC", "TS TH 9D 9C"


def browser_of(player):
    client = Client()
    client.force_login(player, "django.contrib.auth.backends.ModelBackend")
    return client


def who(client):
    return get_user(client)


def gambler_in(client, game="classic"):
    """A Gambler who plays as whoever is signed in to that client."""
    gambler = Gambler.__new__(Gambler)
    gambler.player = who(client)
    gambler.id = gambler.player.pk
    gambler.table = client.post("/play", {"game": game}).url.removeprefix("/tables/")
    return gambler


def sign_up(client, name="Bob", password=PASSWORD, **more):
    fields = {"username": name, "password1": password, "password2": password}
    return client.post("/signup", fields | more)


def sign_in(client, name="Alice", password=PASSWORD, path="/login", **request):
    return client.post(path, {"username": name, "password": password}, **request)


def phrases(response):
    """Each piece of text on a page, those for screen readers included."""
    pieces = re.findall(r'>([^<]+)|(?:aria-label|title|data-failure)="([^"]+)', response.text)
    tidied = [re.sub(r"[ \n]+", " ", html.unescape("".join(each))).strip() for each in pieces]
    return [piece for piece in tidied if piece]


def words(response):
    return " ".join(phrases(response))


def downloaded(response):
    return b"".join(response.streaming_content).decode()


def form_token(page):
    """The hidden fields that each of a page's forms sends."""
    return dict(re.findall(r'name="(csrfmiddlewaretoken|form_owner)" value="(\w*)"', page.text))
