import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from casino.integration import keys, players
from casino.integration.models import ApiKey
from ledger.models import Player
from tests.casino.console.pages import address, text

pytestmark = pytest.mark.django_db
ANN = "/api/v1/operator/players/ann"


def holder_of(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


def run(*arguments):
    call_command("key", *arguments, stdout=(out := StringIO()))
    return out.getvalue()


@pytest.fixture
def secret():
    players.make("ann")
    return keys.make("shop", ["players"])


def test_the_command_prints_only_the_key_which_is_stored_nowhere(console_client):
    printed = run(" Shop", "--scopes", "Feed, players")
    assert re.fullmatch(r"vetu_key_[0-9a-f]{40}\n", printed)
    key = keys.find(printed.strip())
    assert (key.name, key.scopes) == ("shop", ["players", "feed"])
    assert printed.strip()[-40:] not in str(ApiKey.objects.values().get())
    events = text(console_client().get(address("significant", kind="keys")))
    assert "API key made" in events
    assert f"key {key.pk}: shop" in events


@pytest.mark.parametrize(
    ("name", "scopes", "cause"),
    [("shop", "players,all", "no scope 'all'"), ("shop", ",", "at least"), ("a b", "feed", "name")],
)
def test_the_command_refuses_bad_input_and_makes_nothing(name, scopes, cause):
    with pytest.raises(CommandError, match=cause) as refusal:
        run(name, "--scopes", scopes)
    assert refusal.value.returncode == 2
    assert not Player.objects.filter(is_active=False).exists()


def test_last_use_is_written_once_a_minute(secret, wait):
    shop = holder_of(secret)
    shop.get(ANN)
    first = keys.find(secret).last_used_at
    with CaptureQueriesContext(connection) as queries:
        shop.get(ANN)
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    wait(61, sweep=False)
    shop.get(ANN)
    assert keys.find(secret).last_used_at > first


def test_each_key_has_a_rate_limit_of_its_own(secret, settings, no_refills):
    settings.KEY_RATE = 2
    assert [holder_of(secret).get(ANN).status_code for _ in range(3)] == [200, 200, 429]
    assert holder_of(keys.make("shop", ["players"])).get(ANN).status_code == 200


@pytest.mark.parametrize("sign_out", [True, False])
def test_revoking_stops_the_key_and_its_links_and_may_sign_its_players_out(
    secret, console_client, sign_out
):
    shop, console, browser, key = holder_of(secret), console_client(), Client(), keys.find(secret)
    used, unused = (shop.post(f"{ANN}/sessions", {}, "application/json").json() for _ in range(2))
    browser.post(used["launch_url"])
    assert "working" in text(console.get(address("keys")))
    form = {"reason": "It leaked", "sign_out": sign_out}
    assert console.post(address("revoke-key", key.pk), form).status_code == 302
    assert shop.get(ANN).status_code == 401
    assert Client().post(unused["launch_url"]).status_code == 410
    still = [each.get("/api/v1/me").status_code for each in (browser, holder_of(used["token"]))]
    assert still == [401 if sign_out else 200] * 2
    assert "It leaked" in text(console.get(address("significant", kind="keys")))
    assert "already revoked" in text(console.post(address("revoke-key", key.pk), form))
    assert "API key" in text(console.get(address("player", key.pk)))
