"""The harness's reused tabs pass nothing on from one visitor to the next."""

import pytest

from tests.support import tabs
from tests.support.other_site import other_site

LEAVE_TRACES = "document.cookie = localStorage.seen = sessionStorage.seen = 'seen=yes'"
TRACES = "[document.cookie, localStorage.length, sessionStorage.length, navigator.onLine]"


@pytest.fixture(scope="module")
def borrow(browser):
    with other_site() as port:
        yield lambda: tabs.borrow(browser, base_url=f"http://127.0.0.1:{port}")


def test_a_tab_is_used_again_with_nothing_left_in_it(borrow):
    tab = borrow()
    tab.goto("/")
    tab.evaluate(LEAVE_TRACES)
    tab.route("/", lambda route: route.fulfill(body="Not the site"))
    tab.context.new_page()
    tab.context.set_offline(True)
    tabs.give_back(tab)

    assert borrow() is tab
    tab.goto("/")
    assert (tab.title(), tab.context.pages) == ("The club", [tab])
    assert tab.evaluate(TRACES) == ["", 0, 0, True]
    tabs.give_back(tab)


@pytest.mark.parametrize(
    "alter",
    [lambda tab: tab.clock.install(), lambda tab: tab.route_web_socket("**/*", lambda _: None)],
    ids=["clock", "sockets"],
)
def test_a_tab_with_a_stand_in_is_not_used_again(borrow, alter):
    alter(tab := borrow())
    tabs.give_back(tab)
    assert tab.is_closed()
