"""Forms that are sent from a tab that was opened before a change in another."""

import html
import re

import pytest
from django.test import Client
from django.urls import get_resolver, resolve

from casino.accounts.resending import expired
from casino.website.rooms import actions
from tables.writing import players
from tests.casino.test_every_address import routes
from tests.support.page_client import PASSWORD, browser_of, form_token, sign_in, who, words

pytestmark = pytest.mark.sqlite_only

HERE = {"Origin": "http://testserver"}


def fields_in(page):
    """What a browser would send from the inputs in the page's content."""
    content = re.search(r"<main.*</main>", page.text, re.DOTALL)[0]
    found = re.findall(r'<input[^>]* name="([^"]+)"(?: value="([^"]*)")?', content)
    return {name: html.unescape(value) for name, value in found}


@pytest.fixture
def stale(alice):
    """A browser that has signed in since it was given the token."""
    client = Client()
    token = form_token(client.get("/"))
    sign_in(client)
    client.handler.enforce_csrf_checks = True
    return client, token


@pytest.mark.parametrize("headers", [HERE, {"Referer": "http://testserver/account"}])
def test_the_page_explains_keeps_what_was_typed_and_sends_it_on(alice, stale, headers):
    client, token = stale
    page = client.post("/account", token | {"label": '"Bot" <1>'}, headers=headers)
    assert page.status_code == 403
    assert "You are now playing as Alice" in words(page)
    assert not alice.player.tokens.exists()
    client.post("/account", fields_in(page), headers=headers)
    assert alice.player.tokens.get().label == '"Bot" <1>'


@pytest.mark.parametrize(
    ("path", "action"),
    [("/account/close", "Close my account"), ("/rooms/0123456789/do/close", "Close the room")],
)
def test_the_button_that_sends_it_on_names_the_action(stale, path, action):
    client, token = stale
    assert f">{action}</button>" in client.post(path, token, headers=HERE).text


@pytest.mark.parametrize(
    ("path", "pressed", "action"),
    [
        ("/rooms/new", {"against_bots": ""}, "Play against bots"),
        ("/account/counting", {"counts": "yes"}, "I count cards"),
        ("/account/counting", {"counts": "no"}, "Grade me by the chart alone"),
    ],
)
def test_a_form_with_two_buttons_is_named_after_the_one_pressed(stale, path, pressed, action):
    client, token = stale
    assert f">{action}</button>" in client.post(path, token | pressed, headers=HERE).text


# No form is sent to these. They answer a POST as they do a GET, or only scripts post to them.
ONLY_SHOW = {"home", "lobby", "rules", "history", "coach_report", "statement", "statement_csv"}
ONLY_SHOW |= {"site_invitation", "move_guest", "personal_data", "favicon.ico"}
FOR_SCRIPTS = {"course-result", "share-round", "revoke-share"}


@pytest.mark.slow
def test_every_address_that_takes_a_form_has_a_name(db):
    unnamed = set()
    for route in routes(get_resolver().url_patterns):
        if route.startswith(("/api/", "/^")):
            continue
        match = resolve(path := re.sub(r"<.*?>", "1", route))
        is_named = match.url_name in expired.ACTIONS
        if not is_named and browser_of(players.enrol()).post(path).status_code != 405:
            unnamed.add(match.url_name or match.route)
    assert unnamed == ONLY_SHOW | FOR_SCRIPTS | {"room_action"}  # Its names are tested below.


def test_every_action_in_a_room_has_a_name():
    assert actions.ACTIONS.keys() <= expired.ACTIONS.keys()


def test_a_password_is_asked_for_again_and_never_put_in_a_page(stale):
    client, token = stale
    typed = {"email": "new@example.org", "password": PASSWORD}
    page = client.post("/account/email", token | typed, headers=HERE)
    assert PASSWORD not in page.text
    assert "no-store" in page["Cache-Control"]
    form = fields_in(client.post("/account/email", fields_in(page)))
    assert form["email"] == "new@example.org"
    client.post("/account/email", form | {"password": PASSWORD})
    assert who(client).email == "new@example.org"


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "http://testserver:81", "Referer": "http://testserver/"},
        {"Referer": "http://testserver.example.org/"},
        {"Referer": "http://["},
    ],
)
def test_a_form_from_anywhere_else_is_not_offered_again(stale, headers):
    client, token = stale
    page = client.post("/account/break", token | {"days": 7, "confirm": "on"}, headers=headers)
    assert page.status_code == 403
    assert fields_in(page) == {}


@pytest.mark.parametrize("path", ["/account/close", "/logout", "/account/break"])
@pytest.mark.parametrize("names_its_owner", [True, False])
def test_one_players_form_is_never_offered_to_another(db, client, path, names_its_owner):
    client.post("/play")
    old_tab = form_token(client.get("/account")) | {"confirm": "on", "days": 7}
    if not names_its_owner:
        old_tab.pop("form_owner", None)
    client.post("/logout", {"confirm": "on"})
    client.post("/play")
    client.handler.enforce_csrf_checks = True
    page = client.post(path, old_tab, headers=HERE)
    assert (page.status_code, fields_in(page)) == (403, {})
    assert "Nothing was changed" in words(page)


def test_a_form_in_an_included_part_of_a_page_names_its_owner_too(db):
    broke = players.enrol(cents=0)
    page = browser_of(broke).get("/lobby").text
    assert "/account/top-up" in page
    assert set(re.findall(r'name="form_owner" value="(\d*)"', page)) == {str(broke.pk)}


def test_a_form_is_offered_again_to_its_owner_who_has_signed_in_afresh(alice, client):
    sign_in(client)
    old_tab = form_token(client.get("/account")) | {"label": "Bot"}
    client.post("/logout")
    sign_in(client)
    client.handler.enforce_csrf_checks = True
    client.post("/account", fields_in(client.post("/account", old_tab, headers=HERE)))
    assert alice.player.tokens.get().label == "Bot"


@pytest.mark.parametrize("path", ["/account/break", "/account/limits", "/account/close"])
def test_a_form_from_a_tab_that_was_signed_out_is_said_to_be_not_done(db, client, path):
    assert "so that was not done" in words(client.post(path, {"days": 7}, follow=True))
    assert "not done" not in words(client.get(path, follow=True))


@pytest.mark.parametrize(
    "path", ["/rooms/new", "/rooms/0123456789/join", "/rooms/0123456789/do/start", "/signup"]
)
def test_a_signed_out_players_form_is_not_carried_out_as_a_new_guest(alice, hers, path):
    old_tab = form_token(hers.get("/account")) | {"game": "classic", "chips": 100, "rounds": 5}
    hers.post("/logout")
    assert "signed out, so that was not done" in words(hers.post(path, old_tab, follow=True))
    assert who(hers).is_anonymous


def test_saving_limits_changes_only_what_was_edited(alice, hers):
    def limits():
        return {limit.kind: limit.value for limit in alice.wallet_state.terms.limits}

    hers.post("/account/limits", {"daily_loss": "1,000"})
    old_tab = fields_in(hers.get("/account/limits"))
    hers.post("/account/limits", old_tab | {"daily_stake": "50", "daily_loss": "20"})
    mistyped = fields_in(hers.post("/account/limits", old_tab | {"daily_stake": "forty"}))
    hers.post("/account/limits", mistyped | {"daily_stake": "40"})
    assert limits() == {"daily_stake": 4000, "daily_loss": 2000}
    hers.post("/account/limits", old_tab | {"daily_loss": ""})
    assert limits() == {"daily_stake": 4000, "daily_loss": None}


@pytest.mark.parametrize("path", ["/header", "/lobby"])
def test_a_poll_that_crosses_a_sign_in_does_not_undo_it(alice, client, path):
    client.post("/play")
    polling = Client()
    polling.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})
    sign_in(client)
    client.cookies.update(polling.get(path).cookies)
    assert who(client) == alice.player
