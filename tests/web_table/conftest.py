import pytest
from playwright.sync_api import expect

from tests.web_table.visitor import Visitor

expect.set_options(timeout=30_000)


@pytest.fixture
def visit(browser, site):
    """Makes visitors. None may meet a console error, or be sent to another host."""
    visitors = []

    def arrive(**options):
        visitors.append(Visitor(browser, site, **options))
        return visitors[-1]

    site.stack()
    yield arrive
    for visitor in visitors:
        visitor.context.close()
    for visitor in visitors:
        assert visitor.errors == []
        assert {address.split("/")[2] for address in visitor.addresses} == {visitor.host}


@pytest.fixture
def guest(visit):
    """At their private table."""
    return visit().play_now()
