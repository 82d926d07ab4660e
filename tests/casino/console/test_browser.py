"""An operator at work in Chromium, on a running site. With PostgreSQL, it is behind HTTPS."""

from base64 import b32decode

import pytest
from axe_playwright_python.sync_playwright import DEFAULT_OPTIONS, Axe
from django_otp.oath import totp
from playwright.sync_api import expect

pytestmark = pytest.mark.postgresql_too


@pytest.fixture(scope="module")
def site(make_site, request):
    site = make_site()
    if request.config.postgresql:
        site.put_behind_https()
    site.serve()
    return site


@pytest.fixture(scope="module")
def tab(site, browser):
    page = browser.new_page(
        base_url=site.url, viewport={"width": 1440, "height": 900}, ignore_https_errors=True
    )
    page.set_default_timeout(60_000)
    page.errors = []
    page.on("pageerror", lambda error: page.errors.append(error))
    page.on("response", lambda reply: reply.status >= 400 and page.errors.append(reply.url))
    page.goto("/admin/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(site.operator())
    page.get_by_role("button", name="Sign in").click()
    if site.url.startswith("https:"):
        key = b32decode(page.locator("#key").inner_text())
        page.get_by_label("Six-digit code").fill(f"{totp(key):06}")
        page.keyboard.press("Enter")
    page.wait_for_url("/admin/")
    yield page
    page.close()
    assert page.errors == []


@pytest.fixture(scope="module")
def player(site):
    """Has played more rounds than one page lists."""
    site.run("game", "classic", "shuffle_seconds=0")
    client = site.client().sit()
    for _ in range(26):
        client.deal()
        while client.view["phase"] != "betting":
            client.send("pass" if client.view["phase"] == "insurance" else "stand")
    return client


def sees(locator):
    expect(locator.first).to_be_visible()


def test_a_dispute_is_settled_from_the_search_box(tab, player):
    before, name = player.get("me")["balance"], player.get("me")["name"]
    tab.goto("/admin/")
    sees(tab.locator("canvas.chart[width]"))
    tab.keyboard.press("/")
    tab.keyboard.type(player.view["last_round"])
    tab.keyboard.press("Enter")
    sees(tab.get_by_text("Proof holds"))
    tab.get_by_label("Raw payloads").check()
    sees(tab.get_by_text('"commitment":'))
    tab.locator("iframe.replay").scroll_into_view_if_needed()
    sees(tab.frame_locator("iframe.replay").get_by_text("The round is settled"))
    tab.locator("#money header").get_by_role("link", name=name).click()
    tab.get_by_label("Amount").fill("2,50")
    tab.get_by_label("Reason").fill("Goodwill")
    tab.get_by_role("button", name="Adjust the balance").click()
    sees(tab.get_by_text("Adjusted by +2.50 chips"))
    assert player.get("me")["balance"] == before + 250


@pytest.mark.sqlite_only
def test_a_list_grows_in_place(tab, player):
    tab.goto(f"/admin/rounds/?table={player.view['table']}")
    tab.get_by_text("Show more").click()
    expect(tab.locator("#result_list th.field-round")).to_have_count(26)


@pytest.mark.sqlite_only
def test_a_list_is_filtered_from_its_sheet_and_a_filter_is_removed_by_its_tag(tab, player):
    tab.goto("/admin/rounds/")
    tab.get_by_text("Filters").first.click()
    tab.get_by_label("Staked at least").fill("999")
    tab.get_by_role("button", name="Apply Filters").click()
    sees(tab.get_by_text("Nothing matches."))
    tab.get_by_role("link", name="Staked at least: 999").click()
    sees(tab.locator("#result_list"))


def test_a_tables_page_follows_the_play(tab, site):
    client = site.client().sit()
    tab.goto(f"/admin/tables/{client.view['table']}/")
    client.send("bet", bets={"1": 700})
    sees(tab.get_by_role("link", name="Void it"))
    sees(tab.frame_locator("iframe.still").get_by_text("7", exact=True))


@pytest.mark.postgresql_only
def test_the_button_runs_an_audit_and_the_page_shows_how_it_ends(tab, player):
    tab.goto("/admin/audits/")
    tab.get_by_role("button", name="Run an audit now").click()
    sees(tab.locator(".verdict.good"))
    for path in ("audits/", "audits/1/"):
        tab.goto(f"/admin/{path}")
        found = Axe().run(tab, options=DEFAULT_OPTIONS | {"runOnly": ["region", "landmark-unique"]})
        assert found.violations_count == 0, found.generate_report()


@pytest.mark.sqlite_only
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_main_pages_are_accessible_and_fit_a_phone(scheme, tab, player):
    tab.emulate_media(color_scheme=scheme)
    tab.set_viewport_size({"width": 390, "height": 800})
    for path in ("", "rounds/?outcome=lose", f"rounds/{player.view['last_round']}/", "games/_new/"):
        tab.goto(f"/admin/{path}")
        sees(tab.locator("main"))
        found = Axe().run(tab, context="main", options=DEFAULT_OPTIONS | {"iframes": False})
        assert found.violations_count == 0, found.generate_report()
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390, path
