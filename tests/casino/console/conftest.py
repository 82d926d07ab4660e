from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

import pytest
from django.contrib.auth.models import Group

from casino.console.queries import floor
from ledger import clock
from ledger.models import Player
from tests.support.gambler import Gambler

# In the order dealt: the player, the dealer, the player, the hole card.
CARDS = {
    "win": "TS 9H TD 8C",
    "lose": "TS TH 7D 9C",
    "push": "TS TH 9D 9C",
    "blackjack": "AS 9H KD 8C",
}


@pytest.fixture
def boss(db):
    return Player.objects.create_superuser("boss", password="a long password")


@pytest.fixture
def console(console_client, boss):
    return console_client(boss)


@pytest.fixture
def member(db):
    def hire(*groups, name=None):
        name = name or f"member{Player.objects.count()}"
        hired = Player.objects.create_user(name, password="a long password", is_staff=True)
        hired.groups.set([Group.objects.get(name=group) for group in groups])
        return hired

    return hire


@pytest.fixture
def ann(db):
    return Gambler(name="ann")


@pytest.fixture
def play(stack, wait):
    """`play(ann, "win")` plays one round that ends so, and returns its id."""

    def one_round(gambler, outcome, cents=1000):
        stack(CARDS[outcome])
        if gambler.view["phase"] == "shuffling":
            wait(4)
        return gambler.play_round(cents)

    return one_round


@pytest.fixture
def rounds_read(monkeypatch):
    """`rounds_read(5)` makes each page of a table's shoes read only five rounds."""
    return partial(monkeypatch.setattr, floor, "ROUNDS_READ")


@pytest.fixture
def go_to(wait):
    """`go_to("03-29 12:00")` moves the clock on to that time in Paris, in a year to come."""

    def move(when):
        moment = datetime.fromisoformat(f"2099-{when}").replace(tzinfo=ZoneInfo("Europe/Paris"))
        wait((clock.from_datetime(moment) - clock.now()) / clock.SECOND, sweep=False)

    return move
