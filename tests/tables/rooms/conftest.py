import pytest

from tests.support.party import keep_time


@pytest.fixture(autouse=True)
def _database(db):
    pass


@pytest.fixture
def elapse(wait):
    """`elapse(16)` moves the clock on, and lets the tables and then the rooms act."""

    def elapse(seconds):
        wait(seconds)
        keep_time()

    return elapse
