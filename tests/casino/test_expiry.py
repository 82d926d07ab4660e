"""Whatever lasts for a time stops working on time, on a site that has never tidied."""

import time

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test import Client
from django.utils import timezone

from casino.accounts.views.account import MOST_TOKENS
from casino.integration.models import Launch
from ledger import clock
from tables.live.credentials import Credential, revoked
from tables.writing import players
from tests.casino.accounts.test_passwords import reset_link
from tests.casino.accounts.test_stolen_tokens import works
from tests.casino.integration.test_outside_players import Shop
from tests.support.console_tour import address

pytestmark = pytest.mark.django_db
DAY = 86_400


@pytest.fixture
def shop():
    shop = Shop()
    shop.call("PUT", name="Ann")
    return shop


def test_a_launch_token_lasts_30_days_and_a_players_own_has_no_end(shop, wait):
    tokens = shop.session()["token"], players.issue_token(players.enrol())
    for seconds, working in [(30 * DAY - 3600, [True, True]), (3600, [False, True])]:
        wait(seconds, sweep=False)
        assert list(map(works, tokens)) == working
    assert Launch.objects.count() == 1


def test_the_account_page_neither_lists_nor_counts_an_expired_token(wait):
    browser, player = Client(), players.enrol()
    browser.force_login(player, "django.contrib.auth.backends.ModelBackend")
    players.issue_token(player, "expiring", clock.now() + 30 * clock.DAY)
    for _ in range(MOST_TOKENS - 1):
        players.issue_token(player, "own")
    assert "new_token" not in browser.post("/account", {"label": "own"}).context
    wait(30 * DAY, sweep=False)
    page = browser.post("/account", {"label": "own"}).context
    assert [token.label for token in page["tokens"]] == ["own"] * MOST_TOKENS


def test_the_upgrade_gives_an_end_to_the_launch_tokens_that_were_stored_without_one(shop, wait):
    tokens = shop.session()["token"], players.issue_token(players.enrol())
    Launch.objects.update(created_at=clock.now() - 29 * clock.DAY)
    migration = MigrationExecutor(connection).loader.get_migration_by_prefix("integration", "0004")
    with connection.cursor() as cursor:
        cursor.execute("UPDATE tables_apitoken SET expires_at = NULL")
        cursor.execute(migration.operations[-1].sql)
    assert list(map(works, tokens)) == [True, True]
    wait(DAY, sweep=False)
    assert list(map(works, tokens)) == [False, True]


def test_an_expired_session_opens_no_page_and_keeps_no_socket(shop, console_client):
    browser, console = Client(), console_client()
    browser.post(shop.session()["launch_url"])
    socket = Credential(0, session_key=browser.session.session_key)

    def outcomes():
        pages = browser.get("/api/v1/me"), console.get(address("index"))
        return [page.status_code for page in pages], revoked([socket])

    assert outcomes() == ([200, 200], set())
    Session.objects.update(expire_date=timezone.now())
    assert outcomes() == ([401, 302], {socket})


def test_a_reset_link_lasts_an_hour_even_if_it_was_opened(alice, client, mailoutbox, time_machine):
    form = client.get(reset_link(client, mailoutbox)).url
    assert client.get(form).context["validlink"]
    time_machine.move_to(time.time() + 61 * 60)
    assert not client.get(form).context["validlink"]
