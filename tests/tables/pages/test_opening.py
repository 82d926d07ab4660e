"""What a page fetches as it opens, how it is installed, and what it does across an upgrade."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

# The files that did not come from the browser's cache, with the page itself.
FETCHED = """performance.getEntries().filter((each) => each.transferSize)
  .map((each) => new URL(each.name).pathname)"""
ALL_FETCHED_AHEAD = """() => document.querySelector("[data-ahead]").dataset.ahead.split(" ")
  .every((path) => performance.getEntriesByName(location.origin + path).length)"""
RECORD_LOCKS = """window.locks = [];
  navigator.wakeLock.request = async (type) => locks[locks.push({ type }) - 1];"""


def until_online(page):
    expect(page.locator("body")).to_have_attribute("data-link", "online")


def upgrade(visitor):
    """As after an upgrade, the sockets close, and the page's own scripts are no longer there."""
    visitor.context.route("**/upgrade.js?*", lambda route: route.fulfill(status=404))
    visitor.page.evaluate("window.isOld = true")
    with visitor.page.expect_websocket():
        visitor.page.evaluate("dispatchEvent(new Event('offline'))")


def excuse_the_404(visitor):
    visitor.errors[:] = [error for error in visitor.errors if "404" not in error]
    visitor.excuse_failed_connections()


def test_the_front_page_fetches_all_of_the_tables_files_and_they_are_kept(visit):
    guest = visit(fresh=True, fetches_ahead=True)
    page = guest.page
    page.goto("/")
    page.wait_for_function(ALL_FETCHED_AHEAD)
    page.get_by_role("button", name="Play now").first.click()
    until_online(page)
    assert [path for path in page.evaluate(FETCHED) if path.startswith("/static/")] == []
    table = page.url
    page.goto("about:blank")
    page.goto(table)
    until_online(page)
    fetched = page.evaluate(FETCHED)
    assert fetched[0] == urlsplit(table).path
    assert len(fetched) <= 4  # The socket is the fifth request.


def test_every_script_of_the_table_is_named_in_its_head(visit):
    guest = visit(fresh=True, fetches_ahead=True).play_now()
    until_online(guest.page)
    named = guest.page.evaluate(
        "[...document.querySelectorAll('[rel=modulepreload]')].map((link) => link.href)"
    )
    used = {address for address in guest.addresses if address.endswith(".js")}
    assert [address.rpartition("/")[2] for address in used - set(named)] == ["ahead.js"]


def test_the_site_can_be_installed_and_a_table_keeps_the_screen_awake(visit):
    guest = visit(fresh=True)
    guest.context.add_init_script(RECORD_LOCKS)
    page = guest.play_now().page
    until_online(page)
    app = guest.context.request.get(page.locator("[rel=manifest]").get_attribute("href")).json()
    assert (app["display"], app["start_url"]) == ("fullscreen", "/")
    for icon, size in zip(app["icons"], (192, 512), strict=True):
        png = guest.context.request.get(icon["src"]).body()
        assert (icon["sizes"], png[16:24]) == (f"{size}x{size}", size.to_bytes(4) * 2)
    guest.click("Bet")
    assert page.evaluate("locks") == [{"type": "screen"}]
    page.evaluate("locks[0].released = true; document.dispatchEvent(new Event('visibilitychange'))")
    assert page.evaluate("locks.length") == 2


def test_after_an_upgrade_a_table_finishes_its_hand_and_then_reloads(guest):
    page = guest.page
    guest.deal("5S 9H 6D 8C 9C")
    guest.sees("#prompt", "Your turn: 11 against 9")
    page.clock.install()
    upgrade(guest)
    until_online(page)
    page.clock.run_for(2000)
    guest.click("Hit")
    guest.sees(".seat .total", "20")
    assert page.evaluate("window.isOld")
    with page.expect_event("load"):
        guest.click("Stand")
    until_online(page)
    guest.sees(".result", "You win 10")
    excuse_the_404(guest)


def test_after_an_upgrade_the_television_and_the_rooms_page_reload(site, visit):
    wanted = {"game": "classic", "chips": 10_000, "rounds": 1}
    room = site.client().call("POST", "rooms", wanted).json()
    watcher = visit()
    for path in ("/screen", ""):
        watcher.page.goto(f"/rooms/{room['id']}{path}?watch={room['watch']}")
        with watcher.page.expect_event("load"):
            upgrade(watcher)
    excuse_the_404(watcher)
