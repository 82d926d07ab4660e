"""A form that is sent twice, by a double click or a reload, is acted on once."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
import requests
from django.apps import apps
from django.test import Client

from ledger.models import Event, Player
from tables.models import ApiToken
from tables.writing import cashier, players
from tests.support.page_client import PASSWORD, form_token, who, words
from tests.support.services import free_port

NEW = {"new_password1": "ivory felt 1789", "new_password2": "ivory felt 1789"}
BOB = {"username": "Bob", "password1": PASSWORD, "password2": PASSWORD}
API_TOKEN = re.compile(r'value="([0-9a-f]{40})"')


@pytest.fixture(params=["first answer lost", "first answer's cookies kept"])
def double_click(request):
    """A browser drops the first answer, either before or after it has stored its cookies."""

    def send(client, path, fields):
        client.handler.enforce_csrf_checks = True
        fields = fields | form_token(client.get("/lobby"))
        cookies = deepcopy(client.cookies)
        client.post(path, fields)
        if request.param == "first answer lost":
            client.cookies = cookies
        page = client.post(path, fields, follow=True)
        assert page.status_code == 200
        return page

    return send


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_signing_up(db, client, double_click):
    assert "Welcome, Bob." in words(double_click(client, "/signup", BOB))
    assert who(client) == Player.objects.get()


@pytest.mark.sqlite_only
def test_a_guest_signing_up_keeps_their_chips(guest, double_click):
    before = who(guest).pk
    assert "Welcome, Bob." in words(double_click(guest, "/signup", BOB))
    assert who(guest).pk == before


@pytest.mark.parametrize("path", ["/play", "/tables/classic/join"])
def test_sitting_down(db, client, double_click, path):
    assert 'id="page-data"' in double_click(client, path, {"username": "Zoé"}).text
    assert who(client) == Player.objects.get()


def test_changing_a_password(alice, hers, double_click):
    page = double_click(hers, "/account/password", NEW | {"password": PASSWORD})
    assert "Your password is changed" in words(page)
    assert who(hers) == alice.player


def test_revoking_a_token(alice, hers, double_click):
    players.issue_token(alice.player)
    path = f"/account/tokens/{ApiToken.objects.get().pk}/revoke"
    assert "The token is revoked" in words(double_click(hers, path, {}))


def test_topping_up_and_taking_a_break(alice, hers, double_click):
    cashier.adjust(alice.id, -100_000, None, "Test", None)
    page = words(double_click(hers, "/account/top-up", {}))
    assert "topped you up" in page
    assert "still have enough" not in page
    double_click(hers, "/account/break", {"days": 1, "confirm": "on"})
    assert Event.objects.filter(type="break_taken").count() == 1


@pytest.mark.sqlite_only
def test_closing_an_account(hers, double_click):
    page = double_click(hers, "/account/close", {"password": PASSWORD, "confirm": "on"})
    assert page.redirect_chain == [("/", 302)]
    assert "account is closed" in words(page)


@pytest.mark.sqlite_only
def test_a_reload_makes_no_second_token_and_soon_stops_showing_the_first(hers, wait):
    fields = {"label": "Bot"} | form_token(hers.get("/account"))
    [token] = API_TOKEN.findall(hers.post("/account", fields).text)
    again = hers.post("/account", fields)
    assert API_TOKEN.findall(again.text) == [token]
    assert "no-store" in again["Cache-Control"]
    assert token not in str([list(model.objects.values_list()) for model in apps.get_models()])
    wait(40 * 86_400)
    late = hers.post("/account", fields, follow=True)
    assert "already done" in words(late)
    assert token not in late.text
    assert ApiToken.objects.count() == 1
    hers.post("/account", fields | form_token(late))
    assert ApiToken.objects.count() == 2


def test_a_token_is_not_shown_again_once_its_session_has_ended(hers):
    fields = {"label": "Bot"} | form_token(hers.get("/account"))
    hers.post("/account", fields)
    cookies = deepcopy(hers.cookies)
    hers.post("/logout")
    assert not API_TOKEN.search(hers.post("/account", fields).text)
    hers.cookies = cookies
    assert not API_TOKEN.search(hers.post("/account", fields).text)


def test_another_browser_is_not_given_the_answer(db, client):
    fields = BOB | form_token(client.get("/signup"))
    client.post("/signup", fields)
    other = Client(enforce_csrf_checks=True)
    other.get("/signup")
    assert other.post("/signup", fields).status_code == 403
    assert who(other).is_anonymous


def test_a_form_that_was_refused_can_be_sent_again(alice, hers):
    fields = {"password": PASSWORD, "confirm": "on"} | form_token(hers.get("/account/close"))
    alice.bet()
    assert "chips on a table" in words(hers.post("/account/close", fields))
    alice.play("bet", bets={})
    assert hers.post("/account/close", fields).url == "/"


def test_copies_that_reach_two_processes_at_once_get_one_answer(site):
    site.serve(port=(port := free_port()))
    hosts = [site.url, f"http://127.0.0.1:{port}"] * 2
    browser = requests.Session()

    def send_at_once(path, fields):
        fields = fields | form_token(browser.get(site.url + path))
        sent = {"cookies": browser.cookies.get_dict(), "allow_redirects": False}
        with ThreadPoolExecutor(len(hosts)) as pool:
            return list(pool.map(lambda host: requests.post(host + path, fields, **sent), hosts))

    replies = send_at_once("/signup", BOB)
    assert {reply.headers.get("Location") for reply in replies} == {"/lobby"}
    assert len({reply.cookies["sessionid"] for reply in replies}) == 1
    browser.cookies.update(replies[-1].cookies)
    replies = send_at_once("/account", {"label": "Bot"})
    assert len({API_TOKEN.search(reply.text)[1] for reply in replies}) == 1
    assert browser.get(f"{site.url}/account").text.count("/revoke") == 1
