"""What holds for every page."""

import re

import pytest
from django.test import Client

from casino.accounts import urls as account_urls
from casino.website import urls as website_urls
from ledger.models import Player
from tables.models import Round
from tables.reading import access, lobby
from tables.writing import cashier, players
from tests.support.gambler import Gambler
from tests.support.page_client import LOSS, browser_of, phrases, words
from tests.support.rest import post_command

pytestmark = pytest.mark.sqlite_only

URLS = [*account_urls.urlpatterns, *website_urls.urlpatterns]
FIXED = [f"/{url.pattern}" for url in URLS if not url.pattern.converters]
PAGES = [*FIXED, "/games/classic", "/games/a-la-lettre", "/tables/vegas/join", "/reset/x/y", "/no"]
PRIVATE = [path for path in FIXED if path.startswith(("/account", "/history", "/statement"))]
SAME_IN_FRENCH = re.compile(
    r"[^a-z]*|\w{1,2}|alice@example.org|casino (verify|serve).*|make run.*|HMAC.*"
    r"|Alice|Vingt-et-un|(, )?(Vegas|À la lettre|Européen)|Menu|Table|Push|Bust|public-key\.pem"
)


def html_pages(client, **headers):
    replies = [client.get(path, headers=headers) for path in PAGES]
    return [r for r in replies if r.status_code != 302 and "html" in r.get("Content-Type", "")]


def all_phrases(client, language):
    pages = html_pages(client, accept_language=language)
    return {phrase for page in pages for phrase in phrases(page)}


@pytest.mark.slow
def test_no_english_is_left_on_a_french_page(alice, hers, guest, stack):
    stack(LOSS)
    alice.play_round()
    for client in (Client(), guest, hers):
        english, french = all_phrases(client, "en"), all_phrases(client, "fr")
        assert len(french) > 150
        assert [each for each in english & french if not SAME_IN_FRENCH.fullmatch(each)] == []


def test_no_page_shows_an_id_where_a_word_would_do(db):
    gambler = Gambler()
    access.share(Round.objects.get(id=gambler.play_round()), gambler.id)
    pieces = [each for page in html_pages(browser_of(gambler.player)) for each in phrases(page)]
    # The television's data for its scripts is never shown, and names the site's own cookie.
    shown = " ".join(piece for piece in pieces if '"csrfCookie"' not in piece)
    assert not re.findall(r"[0-9a-f]{10}|p\d+g\d", shown)
    assert "Round 1" in shown


def test_the_replay_names_keys_as_a_french_keyboard_does(alice, hers):
    page = hers.get(f"/rounds/{alice.play_round()}", headers={"Accept-Language": "fr"})
    assert {"Première étape (Début)", "Dernière étape (Fin)"} <= set(phrases(page))


def test_the_apis_refusals_are_french_to_their_last_word(alice, hers):
    def refusals(language):
        options = {"content_type": "application/json", "headers": {"Accept-Language": language}}
        stale_tab = Client(enforce_csrf_checks=True)
        stale_tab.cookies = hers.cookies
        replies = [
            stale_tab.post("/api/v1/me/top-up", **options),
            hers.get("/api/v1/rounds?before=x-1", **options),
            hers.post("/api/v1/tables", {"game": "z"}, **options),
            post_command(hers, alice.table, {"id": "a", "version": 1, "type": "bet"}, **options),
            post_command(hers, alice.table, {"id": "a" * 9000}, **options),
        ]
        return [reply.json()["error"]["message"] for reply in replies]

    english = re.compile(r"\b(is|not|no|with|at|and)\b")
    assert all(map(english.search, refusals("en")))
    assert list(filter(english.search, refusals("fr"))) == []


def test_the_switch_outranks_the_browsers_language_and_sets_number_formats(alice, hers):
    cashier.adjust(alice.id, 50, None, "Test", None)
    assert hers.post("/language", {"language": "fr", "next": "/account"}).url == "/account"
    assert "Jetons 1\u00a0000,50" in words(hers.get("/account", headers={"Accept-Language": "en"}))


def test_hostile_text_stays_text(alice, hers):
    hostile = "<img src=x>\"'{{ 7 }}"
    Player.objects.update(username=hostile, email=hostile)
    players.issue_token(alice.player, hostile)
    cashier.adjust(alice.id, 100, None, hostile, None)
    pages = [page for page in html_pages(hers) if "site-header" in page.text]
    assert len(pages) > 15
    for page in pages:
        assert hostile in phrases(page)
        assert "<img src=x" not in page.text


@pytest.mark.parametrize("path", PRIVATE)
def test_a_players_own_page_needs_a_sign_in_and_is_never_cached(hers, client, path):
    assert client.get(path).url == client.post(path).url == f"/login?next={path}"
    assert "no-store" in hers.get(path)["Cache-Control"]


@pytest.mark.postgresql_too
@pytest.mark.slow
@pytest.mark.parametrize("junk", ["", "\0", "\U0001f0a1" * 300])
def test_no_form_fails_on_junk(alice, hers, guest, junk):
    fields = "username password password1 password2 new_password1 new_password2 email label game"
    form = dict.fromkeys([*fields.split(), "days", "daily_stake", "next", "language"], junk)
    for client in (Client(), guest, hers):
        for path in sorted(PAGES, key=lambda path: path in ("/play", "/logout")):
            assert client.post(path, form).status_code < 500


def test_errors_have_pages_of_their_own(db, monkeypatch):
    monkeypatch.setattr(lobby, "games", lambda: 1 / 0)
    replies = {
        "Nothing on this spot": Client().get("/games/roulette"),
        "That form has expired": Client(enforce_csrf_checks=True).post("/play"),
        "That request cannot be used": Client().get("/", headers={"Host": "example.org"}),
        "Something went wrong": Client(raise_request_exception=False).get("/lobby"),
    }
    assert [reply.status_code for reply in replies.values()] == [404, 403, 400, 500]
    for heading, reply in replies.items():
        assert f"<h1>{heading}</h1>" in reply.text
