import pytest

from tests.support.visitor import visitors_to


@pytest.fixture
def visit(browser, site):
    site.stack()
    with visitors_to(browser, site) as arrive:
        yield arrive


@pytest.fixture
def guest(visit):
    """At their private table."""
    return visit().play_now()
