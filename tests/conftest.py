import gc
import time
from contextlib import contextmanager
from functools import partial
from itertools import count
from types import SimpleNamespace

import pytest
from django.conf import settings as django_settings
from django.core.cache import cache
from django.db import connection, transaction
from django.test import Client
from django.utils import translation
from playwright.sync_api import expect, sync_playwright

from casino import site_settings
from ledger import clock, packing, store
from ledger.models import Player
from tables import models
from tables.blackjack.fair import KeyedDealer
from tables.blackjack.odds.edge import odds_for
from tables.coaching import calculator_process
from tables.reading import history, paging
from tables.writing import admission, tasks
from tests.support import schema
from tests.support.live import StackedSite
from tests.support.notes import keep_notes_in
from tests.support.services import program
from tests.support.visitor import LAN_HOST


def pytest_collection_finish():
    # Collecting garbage took 8% of a run, mostly to look through modules that are never freed.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    """Each worker has a database of its own. This fills it, so Django finds nothing to migrate."""
    name = connection.creation._get_test_db_name()
    if server := request.config.postgresql:
        schema.copy_into_postgresql(server.new_database(name))
        yield
    else:
        with schema.copied_into_memory(name):
            yield


@pytest.fixture(scope="session")
def django_db_keepdb():
    return True


@pytest.fixture(autouse=True)
def _quick_and_forgetful(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.KEY_RATE = 100_000
    cache.clear()
    translation.deactivate()  # A test client's request leaves its language active.
    admission._bucket.cache_clear()


@pytest.fixture(autouse=True)
def _default_site_settings(monkeypatch):
    """They are read only once a test has changed them, so no count of queries depends on time."""
    monkeypatch.setattr(site_settings, "KEPT_SECONDS", 0)
    monkeypatch.setattr(site_settings._Copy, "settings", site_settings.SiteSettings())
    monkeypatch.setattr(site_settings._Copy, "kept_until", float("inf"))


@pytest.fixture
def stack(monkeypatch):
    """`stack("TS 9H 6D 8C")` makes every round in this process deal those cards first."""
    cards, fair_card = [], KeyedDealer.card

    def card(dealer, table, index):
        return cards[index] if index < len(cards) else fair_card(dealer, table, index)

    def set_cards(text=""):
        cards[:] = text.split()

    monkeypatch.setattr(KeyedDealer, "card", card)
    return set_cards


@pytest.fixture
def stopped_clock(monkeypatch):
    """The clock moves only a microsecond at each reading, however slow the machine is."""
    readings = count(time.time_ns(), 1000)
    monkeypatch.setattr(clock, "time", SimpleNamespace(time_ns=lambda: next(readings)))


@pytest.fixture(autouse=True)
def _no_deadline_passes_by_itself(request):
    """Tests that set the machine's clock, or share the time with a real site, keep the true one."""
    has_database = "db" in request.fixturenames or request.node.get_closest_marker("django_db")
    if has_database and {"time_machine", "make_site"}.isdisjoint(request.fixturenames):
        request.getfixturevalue("stopped_clock")


@pytest.fixture
def wait(stopped_clock, monkeypatch):
    """`wait(21)` moves the clock on 21 seconds, and then acts on deadlines as Celery would."""
    now, skipped = clock.now, [0]
    monkeypatch.setattr(clock, "now", lambda: now() + skipped[0])

    def skip(seconds, *, sweep=True):
        skipped[0] += int(seconds * clock.SECOND)
        if sweep:
            due = models.Table.objects.filter(deadline__lte=clock.now())
            ahead = tasks.tables_started_ahead(clock.now())
            tasks.act_on_deadlines([*due.values_list("id", flat=True), *ahead])

    return skip


@pytest.fixture
def no_refills(monkeypatch):
    """A rate limit gives nothing back as time passes, however slow the machine is."""
    monkeypatch.setattr(admission, "time", SimpleNamespace(monotonic=lambda: 0))


@pytest.fixture
def search_window(monkeypatch):
    """`search_window(3)` makes each page of a search look through only three rows."""
    return partial(monkeypatch.setattr, paging, "WINDOW")


@pytest.fixture
def history_page(monkeypatch):
    """`history_page(2)` puts two rows on each page of a player's history."""
    return partial(monkeypatch.setattr, history, "PAGE")


@pytest.fixture
def ledger_page(monkeypatch):
    """`ledger_page(3)` makes the ledger's reader fetch three events at a time."""
    return partial(monkeypatch.setattr, store, "PAGE")


@pytest.fixture
def failing_tables(monkeypatch):
    """No round can end at a table while its id is in this set."""
    failing, seed = set(), KeyedDealer.seed
    monkeypatch.setattr(
        KeyedDealer,
        "seed",
        lambda dealer, table: 1 / 0 if table.id in failing else seed(dealer, table),
    )
    return failing


@pytest.fixture
def pack_size(monkeypatch):
    """`pack_size(7)` puts seven events in each pack."""
    return partial(monkeypatch.setattr, packing, "EVENTS_IN_A_PACK")


@pytest.fixture
def odds(db, monkeypatch):
    """Works odds out in this process, where each rule set's are remembered for the whole run."""
    monkeypatch.setattr(calculator_process, "odds", odds_for)


@pytest.fixture
def no_calculator(db, monkeypatch):
    """The test fails if anything waits for odds or counts to be worked out."""
    monkeypatch.setattr(calculator_process, "calculate", lambda *_: pytest.fail("It calculated."))


@pytest.fixture
def ready_database(monkeypatch):
    """Commands trust that the database is migrated, since checking would take most of each run."""
    monkeypatch.setattr("casino.management.base.prepare_database", lambda **_: None)
    monkeypatch.setattr("casino.management.base.require_site", lambda: None)


@pytest.fixture
def undone(db, monkeypatch, tmp_path, django_capture_on_commit_callbacks):
    """What is done in `with undone():` counts as committed, and then the database loses it."""
    keep_notes_in(monkeypatch, tmp_path / "commits")

    @contextmanager
    def commit_and_lose():
        with transaction.atomic():
            with django_capture_on_commit_callbacks(execute=True):
                yield
            transaction.set_rollback(True)

    return commit_and_lose


@pytest.fixture
def console_client(db):
    """Makes a test client that is signed in to the console, by default as a superuser."""

    def sign_in(user=None):
        client = Client()
        client.force_login(
            user or Player.objects.create_superuser(f"boss{Player.objects.count()}"),
            "django.contrib.auth.backends.ModelBackend",
        )
        session = client.session
        session["console"] = True
        session.save()
        del client.cookies[django_settings.SESSION_COOKIE_NAME]
        client.cookies[django_settings.CONSOLE_COOKIE_NAME] = session.session_key
        return client

    return sign_in


@pytest.fixture(scope="module")
def make_site(request, tmp_path_factory):
    """Makes sites that are not yet serving, on the database of this pass."""
    sites = []

    def make(**settings):
        has_own_database = "DATABASE_URL" in settings
        if request.config.postgresql and not has_own_database:
            settings["DATABASE_URL"] = request.config.postgresql.new_database()
        sites.append(site := StackedSite(tmp_path_factory.mktemp("site"), **settings))
        if not (has_own_database and settings["DATABASE_URL"]):
            schema.copy_into(site)
        if settings.get("DATABASE_URL"):
            site.run("migrate", "--skip-checks")
        return site

    yield make
    for site in sites:
        site.stop()


@pytest.fixture(scope="module")
def site(make_site):
    """A running `casino serve`, shared by a module's tests."""
    site = make_site()
    site.serve()
    return site


@pytest.fixture
def site_clock_stopped(site):
    with site.clock_stopped():
        yield


@pytest.fixture(scope="session")
def browser(request):
    # The whole browser would draw its own toolbars for each context, for 40% more CPU time.
    chromium = program("chromium-headless-shell", "chromium-headless-shell")
    flags = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
    # Fewer processes pass fewer messages. And no page lives long enough to repay V8 for optimising
    # it, or for tidying it on other threads.
    flags += ["--disable-gpu", "--in-process-gpu", "--enable-features=NetworkServiceInProcess2"]
    flags += ["--renderer-process-limit=1"]
    flags += ["--js-flags=--no-maglev --no-turbofan --no-concurrent-sparkplug --single-threaded-gc"]
    if request.config.getoption("unpainted"):
        # With no memory for pixels, it lays out and animates pages but leaves them blank.
        flags += ["--force-gpu-mem-available-mb=0", "--log-level=3"]
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        lan = f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[*flags, lan])
