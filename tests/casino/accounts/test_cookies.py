"""A browser's cookies: renewed by a visit, and kept apart from those of the host's other sites."""

import time
from datetime import timedelta

import pytest
import requests
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.support import live
from tests.support.page_client import sign_up, who, words
from tests.support.services import free_port

pytestmark = pytest.mark.sqlite_only

DAY = 86_400


def pass_days(days):
    Session.objects.update(expire_date=F("expire_date") - timedelta(days=days))


def lifetimes(response, name):
    return {each["max-age"] for each in response.cookies.values() if each.key.startswith(name)}


def under_released_names(cookies, *names):
    """The cookies as release 0.1.0 would have left them."""
    return {key.partition("-")[0]: value for key, value in cookies if key.startswith(names)}


@pytest.mark.slow
@pytest.mark.parametrize("path", ["/lobby", "/api/v1/me"])
def test_a_guest_who_keeps_visiting_is_never_signed_out(guest, path):
    player = who(guest)
    for _ in range(3):
        pass_days(300)
        assert lifetimes(guest.get(path), "sessionid") == {365 * DAY}
    assert who(guest) == player


def test_later_visits_on_the_same_day_write_nothing(guest):
    pass_days(7)
    guest.get("/lobby")
    with CaptureQueriesContext(connection) as queries:
        response = guest.get("/lobby")
    assert not [query for query in queries if query["sql"].startswith("UPDATE")]
    assert not lifetimes(response, ("sessionid", "played_here"))


def test_no_visit_lengthens_the_consoles_session(console_client):
    console = console_client()
    Session.objects.update(expire_date=(ends := timezone.now() + timedelta(hours=1)))
    console.cookies["sessionid"] = console.cookies["consoleid"].value
    for path in ("/admin/", "/fairness"):
        assert console.get(path).status_code == 200
    assert Session.objects.get().expire_date == ends


def test_a_visit_renews_the_self_exclusion_cookie_even_after_signing_out(guest, time_machine):
    guest.post("/account/break", {"days": 366, "confirm": "on"})
    guest.post("/logout", {"confirm": "yes"})
    time_machine.move_to(time.time() + 2 * DAY)
    assert lifetimes(guest.get("/"), "played_here") == {400 * DAY}
    assert not lifetimes(guest.get("/"), "played_here")
    assert "is on a break" in words(guest.post("/play"))


def test_a_player_whose_self_exclusion_cookie_has_lapsed_gets_it_back(guest):
    for name in [name for name in guest.cookies if name.startswith("played_here")]:
        del guest.cookies[name]
    assert lifetimes(guest.get("/lobby"), "played_here") == {400 * DAY}


def test_cookies_from_before_the_upgrade_move_to_this_sites_names(guest):
    guest.post("/account/break", {"days": 366, "confirm": "on"})
    sent = [(name, cookie.value) for name, cookie in guest.cookies.items()]
    browser = Client()
    browser.cookies.load(under_released_names(sent, "sessionid", "played_here"))
    browser.get("/lobby")
    # A site that is not yet upgraded now takes over the old names.
    browser.cookies.load({"sessionid": "x" * 32, "played_here": "1:x:x"})
    assert browser.get("/api/v1/me").json()["id"] == who(guest).pk
    browser.post("/logout", {"confirm": "yes"})
    assert "is on a break" in words(browser.post("/play"))


def test_a_program_that_knows_only_the_plain_names_follows_its_session_to_a_new_key(guest):
    program = Client()
    program.cookies["sessionid"] = guest.cookies["sessionid"].value
    renamed = Client()
    renamed.cookies["sessionid"] = sign_up(program).cookies["sessionid"].value
    assert renamed.get("/api/v1/me").json()["name"] == "Bob"


class Browser(requests.Session):
    """Like a real one, it sends a host's cookies to every port."""

    def __init__(self):
        super().__init__()
        self.trust_env = False

    def submit(self, site, path, page="/", **fields):
        self.get(site.url + page)
        fields["csrfmiddlewaretoken"] = self.cookies["csrftoken"]
        return self.post(site.url + path, fields, allow_redirects=False)

    def me(self, site):
        return self.get(f"{site.url}/api/v1/me").json().get("name")

    def hears(self, site, table):
        client = live.Client(site.port, "")
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        client.headers = {"Cookie": cookies, "Origin": site.url}
        with client.socket(table) as socket:
            return live.hear(socket)["view"]["table"]


@pytest.fixture(scope="module")
def neighbour(make_site):
    site = make_site()
    site.serve()
    return site


def test_two_sites_on_one_host_each_keep_their_guest(site, neighbour):
    browser, guests = Browser(), {}
    for each in (site, neighbour):
        table = browser.submit(each, "/play").headers["Location"].removeprefix("/tables/")
        guests[each] = browser.me(each), table
    for each, (name, table) in guests.items():
        assert name.startswith("guest-")
        assert (browser.me(each), browser.hears(each, table)) == (name, table)
    browser.submit(neighbour, "/logout", confirm="yes")
    assert (browser.me(site), browser.me(neighbour)) == (guests[site][0], None)


def test_they_keep_their_own_console_messages_language_and_break(site, neighbour):
    browser = Browser()
    for each in (site, neighbour):
        password = each.operator("pit")
        browser.submit(each, "/admin/login/", "/admin/login/", username="pit", password=password)
    for each in (site, neighbour):
        assert "A password alone guards" in browser.get(f"{each.url}/admin/").text
    browser.submit(site, "/play")
    browser.submit(site, "/account/break", days=366, confirm="on")
    browser.submit(site, "/logout", confirm="yes")
    browser.submit(neighbour, "/play")
    browser.submit(neighbour, "/language", language="fr")
    assert 'lang="fr"' in browser.get(neighbour.url).text.partition("<head")[0]
    assert "is on a break" in browser.submit(site, "/play").text


def test_a_commands_refusal_is_in_the_language_chosen_at_that_site(site):
    client = site.client().sit()
    english = client.send("stand")["error"]["message"]
    client.http = Browser()
    client.http.submit(site, "/language", language="fr")
    assert client.send("stand")["error"]["message"] != english


def test_a_form_outlasts_a_sign_in_at_the_other_site(site, neighbour):
    browser = Browser()
    browser.get(site.url)
    form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    browser.submit(neighbour, "/play")
    assert browser.post(f"{site.url}/play", form).status_code == 200


def test_an_old_guest_survives_the_other_site_and_then_a_change_of_port(site, neighbour):
    before, browser = Browser(), Browser()
    before.submit(site, "/play")
    name = before.me(site)
    for key, value in under_released_names(before.cookies.items(), "").items():
        browser.cookies.set(key, value, domain="127.0.0.1", path="/")
    browser.submit(neighbour, "/play")
    browser.submit(neighbour, "/logout", confirm="yes")
    assert browser.me(site) == name
    del browser.cookies["sessionid"]
    site.stop()
    site.port = free_port()
    site.url = f"http://127.0.0.1:{site.port}"
    site.serve()
    assert browser.me(site) == name
