"""Launch links on a running site, in Chromium."""

import json
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest

from tests.support.visitor import serious_findings, visitors_to

NO_CHIPS = "You are out of chips. They come from the site or app that sent you here."


@pytest.fixture(scope="module")
def call(site):
    headers = {"Authorization": f"Bearer {site.run('key', 'shop', '--scopes', 'players').strip()}"}

    def send(method, path, **body):
        connection = HTTPConnection("127.0.0.1", site.port)
        connection.request(method, f"/api/v1/operator/players/{path}", json.dumps(body), headers)
        answer = json.load(connection.getresponse())
        connection.close()
        return answer

    return send


def test_racing_requests_make_one_player_and_no_log_names_them(site, call):
    with ThreadPoolExecutor(8) as pool:
        made = list(pool.map(lambda _: call("PUT", "racer-id", name="Racer"), range(8)))
    assert made == [made[0]] * 8
    assert made[0]["name"] == "Racer"
    assert call("PUT", "racer-id", name="dealer")["error"]["code"] == "name_taken"
    assert call("PUT", "racer-%FF")["error"]["code"] == "bad_input"
    assert "racer-" not in site.log


def test_a_link_seats_a_browser_with_no_click_but_asks_a_guest(site, browser, call):
    call("PUT", "ann", name="Ann")
    with visitors_to(browser, site) as arrive:
        ann, guest = arrive(), arrive(viewport={"width": 360, "height": 740})
        ann.page.goto(
            call("POST", "ann/sessions", game="classic")["launch_url"], wait_until="commit"
        )
        ann.sees("#stopped", NO_CHIPS)
        guest.play_now()
        guest.page.goto(call("POST", "ann/sessions")["launch_url"])
        assert serious_findings(guest.page) == []
        guest.page.get_by_role("button", name="Go on and give up my chips").click()
        guest.sees("#stopped", NO_CHIPS)
        assert guest.api("me")["name"] == "Ann"
