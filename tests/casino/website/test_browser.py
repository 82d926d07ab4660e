"""The pages in Chromium, on a running site."""

import pytest
from playwright.sync_api import expect

from tests.support.live import Client
from tests.support.page_client import PASSWORD
from tests.support.services import until
from tests.support.visitor import DESKTOP, PHONE, serious_findings, visitors_to

SCREENS = {"en": DESKTOP, "fr": PHONE}


@pytest.fixture
def visit(site, browser):
    with visitors_to(browser, site) as arrive:

        def open_page(path, language="en"):
            page = arrive(locale=language, viewport=SCREENS[language]).page
            page.goto(path)
            return page

        yield open_page


def sign_up_by_keyboard(page, name):
    expect(page.locator("[name=username]")).to_be_focused()
    for text in (name, "", PASSWORD, PASSWORD):
        page.keyboard.insert_text(text)
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_url("/lobby")


def test_a_guest_signs_up_changes_language_and_signs_out_by_keyboard(visit):
    page = visit("/")
    page.get_by_role("button", name="Play now").press("Enter")
    page.wait_for_url("/tables/*")
    page.goto("/signup")
    sign_up_by_keyboard(page, "Camille")
    expect(page.get_by_text("Welcome, Camille.")).to_be_visible()
    page.get_by_role("button", name="Français").press("Enter")
    expect(page.locator("#header-balance")).to_have_text("1\u00a0000")
    menu, sign_out = page.locator("summary"), page.get_by_role("button", name="Se déconnecter")
    menu.press("Enter")
    sign_out.press("Escape")
    expect(menu).to_be_focused()
    menu.press("Enter")
    sign_out.press("Enter")
    expect(page.get_by_role("link", name="Se connecter")).to_be_visible()


@pytest.mark.parametrize("language", SCREENS)
@pytest.mark.parametrize("path", ["/", "/lobby"])
def test_play_now_is_on_the_first_screen_of_every_phone(visit, path, language):
    page = visit(path, language)
    # A browser's own bars take some of a phone's height.
    for width, height in [
        (320, 460),
        (320, 568),
        (360, 640),
        (375, 553),
        (390, 664),
        (568, 270),
        (844, 340),
    ]:
        page.set_viewport_size({"width": width, "height": height})
        box = page.locator("main button.primary").first.bounding_box()
        assert box["y"] + box["height"] <= height, (width, height)


@pytest.mark.usefixtures("site_clock_stopped")
def test_the_lobby_keeps_current_without_losing_the_keyboards_place(site, visit):
    page = visit("/lobby")
    page.locator("#join-vegas").focus()
    other = site.client()
    other.look("vegas")
    other.send("bet", bets={"1": 500, "2": 500})
    expect(page.locator("#table-vegas")).to_contain_text("5 free spots")
    expect(page.locator("#join-vegas")).to_be_focused()


@pytest.mark.usefixtures("site_clock_stopped")
def test_an_open_lobby_keeps_its_language_when_another_tab_changes_it(site, visit):
    page = visit("/")
    page.get_by_role("button", name="Play now").click()
    page.wait_for_url("/tables/*")
    page.goto("/lobby")
    other_tab = page.context.new_page()
    other_tab.goto("/fairness")
    other_tab.get_by_role("button", name="Français").click()
    expect(other_tab.locator("html")).to_have_attribute("lang", "fr")
    other = site.client()
    other.look("europeen")
    other.send("bet", bets={"1": 1000})
    expect(page.locator("#table-europeen")).to_contain_text("6 ")
    assert "6 free spots" in page.locator("#table-europeen").inner_text()
    header = page.wait_for_event("response", lambda reply: "/header?" in reply.url)
    assert header.headers["content-language"] == "en"


def test_the_header_keeps_up_with_the_back_button_and_ignores_the_devices_clock(site, visit):
    page = visit("/", "fr")
    page.get_by_role("button", name="Jouer maintenant").click()
    page.wait_for_url("/tables/*")
    table = page.url
    page.goto("/fairness")
    page.goto(table)
    site.stack("TS 9H TD 8C")
    page.locator(".circle").first.click()
    page.locator("[data-play=deal]").click()
    expect(page.locator("[data-play=stand]")).to_be_enabled()

    page.evaluate("Date.now = () => 0")
    played = page.locator("#session-clock")
    expect(played).not_to_have_text(played.inner_text())
    assert played.inner_text().startswith("0:")

    page.go_back()
    way_back = page.get_by_role("link", name="Reprendre votre main")
    expect(way_back).to_be_visible()
    expect(page.locator("#header-balance")).to_have_text("990")
    assert serious_findings(page) == []
    page.goto("/games/classic")
    way_back.press("Enter")
    page.wait_for_url(table)


def findings(page):
    page.wait_for_selector("[aria-busy]", state="detached")
    # Axe is slow, so on a phone it looks only at the pages whose parts change there.
    examined = page.viewport_size == SCREENS["en"] or page.url.endswith(("/history", "/statement"))
    found = [(page.url, *each) for each in serious_findings(page)] if examined else []
    spill = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    return found + ([(page.url, "wider than the screen")] if spill > 0 else [])


@pytest.mark.parametrize("language", SCREENS)
def test_pages_fit_the_screen_and_have_no_serious_axe_finding(site, visit, language):
    page = visit("/", language)
    found = findings(page)
    page.goto("/signup")
    page.evaluate("document.querySelector('main form').submit()")
    page.wait_for_selector(".field-error")
    found += findings(page)
    sign_up_by_keyboard(page, language + "W" * 30)
    page.goto("/account")
    page.locator("[name=label]").press("Enter")
    player = Client(site.port, page.locator("#new-token").input_value()).sit()
    page.locator("summary").click()
    found += findings(page)

    site.stack("5S 6H 6D TC KS")
    player.deal()
    player.send("stand")
    player.call("PUT", "me/limits", {"daily_stake": 5000})
    until(lambda: "advice" in page.request.get("/games/classic").text(), 120)
    for path in ("lobby", "games/classic", "fairness", "statement", "account/limits", "history"):
        page.goto(f"/{path}")
        found += findings(page)
    expect(page.locator(".mistakes li")).to_have_count(1)
    assert found == []
