import json
import logging
from urllib.parse import quote

import pytest
from django.test import Client

from casino.console.models import LogEntry
from casino.console.queries.significant import newest_events
from casino.integration import keys, launches, players
from casino.integration.models import Launch, OutsidePlayer
from casino.serving.logs import HideSecrets
from casino.tidying import tasks
from ledger import clock
from ledger.models import Event, Player
from tables.writing import cashier, operating, protection
from tests.casino.tidying.test_tidying import steady_clock
from tests.support.rest import post_command

pytestmark = pytest.mark.django_db
ID = "Discord:42"


class Shop:
    def __init__(self):
        secret = keys.make("shop", ["players"])
        self.key = keys.find(secret)
        self.client = Client(headers={"Authorization": f"Bearer {secret}"})

    def call(self, method, id=ID, then="", **body):
        path = f"/api/v1/operator/players/{quote(id, errors='surrogateescape')}{then}"
        return self.client.generic(method, path, json.dumps(body), "application/json").json()

    def session(self, **place):
        return self.call("POST", then="/sessions", **place)


@pytest.fixture
def shop():
    shop = Shop()
    shop.ann = shop.call("PUT", name=" Ann ")
    return shop


@pytest.fixture
def anns(shop):
    browser = Client()
    browser.post(shop.session()["launch_url"])
    return browser


def name_in(browser):
    return browser.get("/api/v1/me").json().get("name")


def opened(link):
    """A browser that checks CSRF and has loaded the link, and the form that it would send."""
    browser = Client(enforce_csrf_checks=True)
    return browser, {"csrfmiddlewaretoken": str(browser.get(link).context["csrf_token"])}


def test_a_player_is_made_once_with_no_chips_and_each_change_names_the_key(shop):
    assert (shop.ann["name"], shop.ann["balance"], shop.ann["held"]) == ("Ann", 0, 0)
    assert shop.call("PUT", name="Ann") == shop.call("PUT") == shop.call("GET") == shop.ann
    assert shop.call("PUT", name="Anne") == shop.ann | {"name": "Anne"}
    shop.session()
    done = LogEntry.objects.filter(actor=shop.key.pk, subject=shop.ann["id"]).order_by("id")
    assert [row.kind for row in done] == ["player_made", "player_renamed", "session_given"]
    assert len(newest_events("launches").rows) == 1
    assert not set(map(repr, newest_events("launches").rows)) & set(map(repr, newest_events().rows))


def test_the_loser_of_a_race_to_make_a_player_gets_the_winners(shop, monkeypatch):
    look_up, too_early = players._look_up, [None]
    monkeypatch.setattr(
        players, "_look_up", lambda id: too_early.pop() if too_early else look_up(id)
    )
    assert shop.call("PUT", name="Ann") == shop.ann
    assert Player.objects.filter(is_outside=True).count() == 1


@pytest.mark.parametrize(
    ("name", "code"),
    [("ANN", "name_taken"), ("dealer", "name_taken"), ("<b>", "bad_input"), ("", "bad_input"),
     ("a" * 33, "bad_input"), ("a\0", "bad_input"), (7, "bad_input")],
)  # fmt: skip
def test_a_refused_name_makes_no_player(shop, name, code):
    assert shop.call("PUT", "other", name=name)["error"]["code"] == code
    assert Player.objects.filter(is_outside=True).count() == 1


def test_odd_ids_are_told_apart_or_refused(shop):
    odd = [ID.lower(), "a b", "é@x.org", "50%", "?#", "x" * 128, "01", "1"]
    assert len({shop.call("PUT", id)["id"] for id in [ID, f" {ID} ", *odd]}) == 1 + len(odd)
    for id in ("x" * 129, "a\0", "a\tb", " ", "\ufffd"):
        for method in ("GET", "PUT"):
            assert shop.call(method, id)["error"]["code"] == "bad_input"


def test_a_key_reaches_no_one_else(shop, alice):
    for id in ("Alice", str(alice.id)):
        assert shop.call("GET", id)["error"]["code"] == "not_found"
        assert shop.call("POST", id, "/sessions")["error"]["code"] == "not_found"
    assert shop.session(table=alice.table)["error"]["code"] == "bad_input"


@pytest.mark.sqlite_only
def test_there_is_no_top_up_and_the_pages_say_where_chips_come_from(shop, anns):
    assert anns.post("/api/v1/me/top-up").json()["error"]["reason"] == "outside"
    anns.post("/account/top-up")
    assert shop.call("GET")["balance"] == 0
    assert "the site or app that sent you here" in anns.get("/lobby").text
    for page in ("/lobby", "/account", f"/tables/{shop.session()['table']}"):
        assert not any(word in anns.get(page).text for word in ("Top up", "top-up", "password_"))
    assert anns.get("/account/password").url == anns.get("/account/email").url == "/account"


def test_signing_out_and_tokens_are_left_to_the_product(shop, anns):
    page = anns.get("/account").text
    assert not any(words in page for words in ("/logout", "API tokens", "/revoke"))
    token = Launch.objects.get().pk
    for path in ("/logout", "/account", f"/account/tokens/{token}/revoke"):
        refused = anns.post(path, {"label": "Mine", "confirm": "yes"})
        assert (refused.status_code, "site or app that sent you" in refused.text) == (403, True)
    assert name_in(anns) == "Ann"
    assert [each.pk for each in Player.objects.get(pk=shop.ann["id"]).tokens.all()] == [token]


@pytest.mark.sqlite_only
def test_the_latest_links_return_url_leads_back_from_an_empty_wallet(shop, anns):
    anns.post(shop.session(return_url='https://club.example/?a="&b')["launch_url"])
    link = 'href="https://club.example/?a=&quot;&amp;b" target="_top">Back to club.example<'
    assert link in anns.get("/lobby").text.partition('id="own-standing"')[2]
    anns.post(shop.session()["launch_url"])
    assert "club.example" not in anns.get("/lobby").text


def test_a_break_stops_bets_and_cannot_be_escaped_by_closing(shop, anns):
    cashier.adjust(shop.ann["id"], 10_000, None, "Test", None)
    protection.take_break(shop.ann["id"], clock.DAY)
    assert anns.get("/api/v1/me/standing").json()["stake"]["reason"] == "break"
    assert shop.call("DELETE")["error"]["code"] == "excluded"
    assert shop.call("GET")["break_until"]


def test_only_the_product_closes_an_outside_players_account(shop, anns):
    assert "/account/close" not in anns.get("/account").text
    for page in (anns.get("/account/close"), anns.post("/account/close", {"confirm": "on"})):
        assert (page.status_code, "ask the site or app" in page.text) == (403, True)
    assert shop.call("PUT")["id"] == shop.ann["id"]


@pytest.mark.parametrize(("setter", "refusal"), [("operator", "excluded"), ("key", None)])
def test_closing_is_no_way_out_of_staffs_suspension(shop, setter, refusal):
    protection.set_suspended(shop.ann["id"], True, None, "Under review", setter)
    assert shop.call("DELETE").get("error", {}).get("code") == refusal


def test_an_account_with_chips_on_a_table_stays_open(shop, anns):
    cashier.adjust(shop.ann["id"], 10_000, None, "Test", None)
    bet = {"id": "a", "type": "bet", "bets": {"1": 100}}
    table = shop.session()["table"]
    version = anns.get(f"/api/v1/tables/{table}").json()["version"]
    post_command(anns, table, bet | {"version": version})
    assert shop.call("DELETE")["error"]["code"] == "illegal_move"


def test_the_id_is_in_the_players_data_and_goes_with_the_account(shop, anns):
    link = shop.session()["launch_url"]
    assert json.loads(anns.get("/account/data").getvalue())["account"]["outside_id"] == ID
    assert not Event.objects.filter(payload__contains=ID).exists()
    assert shop.call("DELETE") == {"id": shop.ann["id"], "balance": 0}
    assert shop.call("DELETE")["error"]["code"] == "not_found"
    assert name_in(anns) is None
    assert not OutsidePlayer.objects.exists()
    assert Client().post(link).status_code == 410
    assert shop.call("PUT", name="Ann")["id"] != shop.ann["id"]


@pytest.mark.parametrize("end", ["", "/sessions"])
def test_the_id_stays_out_of_the_log(end):
    record = logging.makeLogRecord({"msg": f"Not Found: /api/v1/operator/players/ann lee{end}"})
    HideSecrets().filter(record)
    assert record.getMessage() == f"Not Found: /api/v1/operator/players/[hidden]{end}"


def test_a_preview_leaves_a_link_whole_and_only_one_browser_can_use_it(shop):
    session = shop.session(game=" Vegas")
    link = session["launch_url"]
    assert Client().head(link).status_code == Client().get(link).status_code == 200
    assert Client(enforce_csrf_checks=True).post(link).status_code == 403
    (first, form), (second, other_form) = opened(link), opened(link)
    assert first.post(link, form).url == f"/tables/{session['table']}"
    assert second.post(link, other_form).status_code == second.get(link).status_code == 410
    assert (name_in(first), name_in(second)) == ("Ann", None)


def test_a_double_load_ends_at_the_table_whichever_cookies_it_has(shop, wait):
    link = shop.session()["launch_url"]
    browser, form = opened(link)
    before = browser.cookies.output(header="", sep=";", attrs=["none"])

    def copy_sent_before_the_answer():
        return Client(enforce_csrf_checks=True).post(link, form, headers={"Cookie": before})

    table = browser.post(link, form).url
    assert browser.post(link, form).url == browser.get(link).url == table
    assert copy_sent_before_the_answer().url == table
    wait(61, sweep=False)
    assert copy_sent_before_the_answer().status_code == 410


def test_a_link_grows_too_old(shop, wait):
    link = shop.session()["launch_url"]
    browser, form = opened(link)
    wait(601, sweep=False)
    assert browser.post(link, form).status_code == 410


def test_a_guest_must_agree_to_give_up_their_chips(shop, guest):
    link, name = shop.session()["launch_url"], name_in(guest)
    for page in (guest.get(link), guest.post(link)):
        assert "lost for good" in page.text
        assert "launch.js" not in page.text
    assert name_in(guest) == name
    guest.post(link, {"confirm": "yes"})
    assert name_in(guest) == "Ann"


def test_a_session_can_be_at_a_shared_table(shop):
    operating.open_table("lounge", "classic", None, "Test")
    landed = Client().post(shop.session(table="Lounge")["launch_url"], follow=True)
    assert landed.redirect_chain == [("/tables/lounge", 302)]
    for place in ({"game": "poker"}, {"table": "nowhere"}, {"game": "classic", "table": "lounge"}):
        assert shop.session(**place)["error"]["code"] == "bad_input"


@pytest.mark.sqlite_only
def test_links_that_come_alone_displace_no_token_and_are_bounded_too(shop):
    holder = Client(headers={"Authorization": f"Bearer {shop.session()['token']}"})
    alone = [shop.session(token=False) for _ in range(launches.SESSIONS_KEPT + 1)]
    assert {each["token"] for each in alone} == {None}
    assert name_in(holder) == "Ann"
    assert [Client().post(each["launch_url"]).status_code for each in alone[:2]] == [410, 302]


def test_a_link_can_wait_for_a_click(shop):
    assert "launch.js" in Client().get(shop.session()["launch_url"]).text
    link = shop.session(confirm=True)["launch_url"]
    assert "launch.js" not in Client().get(link).text
    browser, form = opened(link)
    browser.post(link, form)
    assert name_in(browser) == "Ann"


@pytest.mark.sqlite_only
def test_a_link_sets_the_language_even_for_a_browser_that_is_signed_in(shop, anns):
    for browser in (Client(), anns):
        link = shop.session(language=" FR_ca")["launch_url"]
        assert '<html lang="fr"' in browser.get(link).text
        assert '<html lang="fr"' in browser.post(link, follow=True).text
    assert '<html lang="fr"' in anns.post(shop.session()["launch_url"], follow=True).text
    assert "it has en, fr" in shop.session(language="tlh")["error"]["message"]


def test_a_return_url_must_be_a_web_address(shop):
    for url in ("javascript:alert(1)", "//a.example", "/shop", "https://", "https://a@b.example",
                "https://a.example\\.b.example", "https://a.example/\0", "http://[", "http://a:b",
                "https://a b", "https://a.example/" + "x" * 2000):  # fmt: skip
        assert shop.session(return_url=url)["error"]["code"] == "bad_input", url
    for url in (" HTTPS://Club.example/é?a=1#b ", "http://nas:3000", "http://[::1]/"):
        assert "launch_url" in shop.session(return_url=url)


def test_tokens_are_bounded_in_number_and_in_age(shop, wait):
    tokens = [shop.session()["token"] for _ in range(launches.SESSIONS_KEPT + 1)]
    holders = [Client(headers={"Authorization": f"Bearer {token}"}) for token in tokens]
    assert list(map(name_in, holders)) == [None] + ["Ann"] * launches.SESSIONS_KEPT
    for days, sessions_on_record in ((31, len(tokens)), (370, 0)):
        wait(days * 86_400, sweep=False)
        steady_clock()
        tasks.tidy()
        assert (name_in(holders[-1]), Launch.objects.count()) == (None, 0)
        assert LogEntry.objects.filter(kind="session_given").count() == sessions_on_record
    assert LogEntry.objects.count() == 2
