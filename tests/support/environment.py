"""Loaded before Django: gives the tests a throwaway data folder and their choice of database."""

import os
import shutil
import sys
import tempfile

import pytest

from tests.support import once
from tests.support.services import MissingProgramError, PostgreSQL

# Container images often forbid this, and each worker would then compile every test again.
sys.dont_write_bytecode = False


def pytest_addoption(parser):
    parser.addoption(
        "--quick",
        action="store_true",
        help="leave out the tests that start a site or a browser, and those marked slow",
    )
    parser.addoption(
        "--unpainted",
        action="store_true",
        help="spare Chromium painting pixels, which no test reads; screenshots are then blank",
    )
    parser.addoption(
        "--postgresql",
        action="store_true",
        help="run the tests that use a database, and only those, on a throwaway PostgreSQL",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    for name in [n for n in os.environ if n.startswith("CASINO_")] + ["DATABASE_URL", "REDIS_URL"]:
        os.environ.pop(name, None)
    # A site runs audits at niceness 10. Beside other tests at 0, they would get almost no CPU time.
    os.nice(max(9 - os.nice(0), 0))
    folder = tempfile.mkdtemp(prefix="casino-tests-")
    early_config.add_cleanup(lambda: shutil.rmtree(folder))
    os.environ.update(
        DJANGO_SETTINGS_MODULE="casino.settings",
        CASINO_DATA_DIR=folder,
        CASINO_TIME_ZONE="Europe/Paris",
        CASINO_COMMAND_RATE="100000",
        # Playwright's synchronous API leaves an event loop running in the main thread.
        DJANGO_ALLOW_ASYNC_UNSAFE="1",
    )
    if once.FOLDER_VARIABLE not in os.environ:  # Workers inherit it, and `make test` sets it.
        shared = os.environ[once.FOLDER_VARIABLE] = tempfile.mkdtemp(prefix="casino-run-")
        early_config.add_cleanup(lambda: shutil.rmtree(shared))
    once.share_odds()
    early_config.postgresql = early_config.postgresql_missing = None
    if early_config.known_args_namespace.postgresql:
        try:
            server = early_config.postgresql = PostgreSQL()
        except MissingProgramError as error:
            early_config.postgresql_missing = str(error)
        else:
            early_config.add_cleanup(server.remove)
            os.environ["DATABASE_URL"] = server.new_database()


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        items[:] = [i for i in items if not (_starts_processes(i) or i.get_closest_marker("slow"))]
    # Files that start processes go first, so that the quick ones fill the gaps at the end.
    slow_files = {item.path for item in items if _starts_processes(item)}
    items.sort(key=lambda item: item.path not in slow_files)
    if not config.getoption("postgresql"):
        items[:] = [item for item in items if not item.get_closest_marker("postgresql_only")]
        return
    items[:] = [item for item in items if _runs_on_postgresql(item)]
    if config.postgresql_missing:
        for item in items:
            item.add_marker(pytest.mark.skip(config.postgresql_missing))


def _starts_processes(item):
    return "promises" in item.path.parts or not {"make_site", "browser"}.isdisjoint(
        item.fixturenames
    )


def _runs_on_postgresql(item):
    for mark in item.iter_markers():  # A test's own marks come first, and overrule its module's.
        if mark.name in ("sqlite_only", "postgresql_too", "postgresql_only"):
            return mark.name != "sqlite_only"
    return "db" in item.fixturenames or item.get_closest_marker("django_db")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    report = yield
    if call.excinfo and call.excinfo.errisinstance(MissingProgramError):
        report.outcome, report.longrepr = "skipped", ("tests", 0, str(call.excinfo.value))
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI skips nothing: {report.longrepr}"
    return report
