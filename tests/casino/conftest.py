import pytest
from django.test import Client

from tests.support.gambler import Gambler
from tests.support.page_client import PASSWORD, browser_of


@pytest.fixture
def alice(db):
    """An account holder, at her private table."""
    gambler = Gambler(name="Alice")
    gambler.player.email = "alice@example.org"
    gambler.player.set_password(PASSWORD)
    gambler.player.save()
    return gambler


@pytest.fixture
def hers(alice):
    return browser_of(alice.player)


@pytest.fixture
def guest(db):
    """The browser of someone who pressed Play now."""
    client = Client()
    client.post("/play")
    return client
