"""The television, opened by the watching link with no account, from first guest to rematch."""

import pytest
from playwright.sync_api import expect

from tests.support.services import until
from tests.support.visitor import PHONE, serious_findings

FULL_HD, HD = {"width": 1920, "height": 1080}, {"width": 1280, "height": 720}
# At a table of four, the first spot beats the dealer's 19 and the others lose to it.
CARDS = "TS TH TD TC 9S KS 7H 7D 7C TS"
OUT_OF_SIGHT = """[...document.querySelectorAll("h1, .qr-code, li, .fan .card, .name")]
    .filter((node) => {
        const { left, top, right, bottom } = node.getBoundingClientRect();
        return left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
    }).map((node) => node.outerHTML)"""


def check_looks(page):
    page.wait_for_load_state()  # After a reload, the text can come before its styles.
    for size in (FULL_HD, HD):
        page.set_viewport_size(size)
        assert page.evaluate(OUT_OF_SIGHT) == []
    assert serious_findings(page) == []


def bet(members, room):
    for member in members:
        view = member.look(member.get(room)["table"])
        until(lambda member=member: "bet" in member.look()["you"]["legal"])
        [spot] = [s["spot"] for s in view["reserved"] if s["player"] == view["you"]["player"]]
        assert "error" not in member.send("bet", bets={spot: 1000})
    for member in members:
        assert "error" not in member.send("deal")


def stand(members):
    waiting = list(members)
    while waiting:
        member = next(each for each in waiting if "stand" in each.look()["you"]["legal"])
        assert "error" not in member.send("stand")
        waiting.remove(member)


@pytest.mark.usefixtures("site_clock_stopped")
def test_an_evening_needs_no_click(site, visit):
    site.stack(CARDS)
    members = host, *guests = [site.client() for _ in range(8)]
    made = host.call("POST", "rooms", {"game": "classic", "chips": 10_000, "rounds": 1}).json()
    room, television = f"rooms/{made['id']}", visit(viewport=HD)
    page = television.page
    page.clock.install(time=0)
    page.goto(f"/{room}/screen?watch={made['watch']}")
    expect(page.get_by_role("img", name="Scan to join")).to_be_visible()
    for guest in guests:
        guest.call("POST", f"{room}/join", {"invite": made["invite"]})
    expect(page.locator("#gathered li")).to_have_count(8)
    check_looks(page)

    host.call("POST", f"{room}/start", {})
    television.sees("h1", "Last round")
    expect(page.locator(".qr-code")).to_have_count(0)
    host.call("POST", f"{room}/pause", {})
    expect(page.locator("#paused")).to_be_visible()

    television.context.set_offline(True)
    expect(page.locator("#offline")).to_be_visible()
    host.call("POST", f"{room}/resume", {})
    bet(members, room)
    television.context.set_offline(False)
    expect(page.locator(".seat .card")).to_have_count(16)
    expect(page.locator("#offline, #paused").filter(visible=True)).to_have_count(0)
    television.excuse_failed_connections()
    check_looks(page)
    # What follows is in sight for only a few seconds. The pause's jump drops the room's socket.
    page.clock.pause_at(3600)
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(page.locator("#offline")).to_be_hidden()
    host.call("POST", f"{room}/reactions", {"reaction": "clap"})
    expect(page.locator(".seat .reaction")).to_be_visible()

    stand(members)
    expect(page.locator(".outcome[data-outcome=win]")).to_have_count(2)
    television.sees("h1", "Ended")
    page.clock.fast_forward(6000)  # The last cards stay in sight for that long.
    page.clock.resume()
    television.sees("h1", "A tie for first place")
    check_looks(page)

    rematch = host.call("POST", f"{room}/rematch", {}).json()
    page.wait_for_url(f"**/rooms/{rematch['id']}/screen?watch=*")
    expect(page.locator("#gathered li")).to_have_count(8)


CUT_SHORT = """[...document.querySelectorAll("bdi, bdi span")]
    .filter((name) => name.scrollWidth > name.clientWidth + 1).map((name) => name.textContent)"""
TOO_SMALL = """[...document.querySelectorAll(".screen :is(h1, h2, bdi, b, .total, .eyebrow)")]
    .filter((node) => node.offsetWidth && parseFloat(getComputedStyle(node).fontSize) < 11)
    .map((node) => node.outerHTML)"""
COVERED = """link => [...document.querySelectorAll("h1, .paged, .placard, .name, .qr-code")]
    .filter((node) => {
        const [a, b] = [link.getBoundingClientRect(), node.getBoundingClientRect()];
        return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    }).map((node) => node.textContent)"""


def party_of(size, site, member, name):
    """A room with the member in it, after its host. Returns its address and its programs."""
    programs = host, *others = [site.client() for _ in range(size - 1)]
    made = host.call("POST", "rooms", {"game": "classic", "chips": 10_000, "rounds": None}).json()
    room = f"rooms/{made['id']}"
    member.page.goto(f"/{room}/join?invite={made['invite']}")
    member.page.get_by_role("textbox").fill(name)
    member.click("Join the room")
    for other in others:
        other.call("POST", f"{room}/join", {"invite": made["invite"]})
    return room, programs


def test_a_long_name_is_shown_whole_where_there_is_room(site, visit):
    member = visit(viewport=FULL_HD)
    room, [host, *_] = party_of(4, site, member, "Marie-Madeleine")
    member.page.goto(f"/{room}/screen")
    expect(member.page.locator("#gathered li")).to_have_count(4)
    assert member.page.evaluate(CUT_SHORT) == []
    host.call("POST", f"{room}/start", {})
    expect(member.page.locator(".name:visible")).to_have_count(4)
    assert member.page.evaluate(CUT_SHORT) == []


def test_a_lone_table_keeps_its_arc_in_a_low_or_an_upright_window(site, visit):
    member = visit(viewport=HD)
    page = member.page
    room, [host, *_] = party_of(7, site, member, "Seventh")
    host.call("POST", f"{room}/start", {})
    page.goto(f"/{room}/screen")
    expect(page.locator(".name:visible")).to_have_count(7)
    for width, height in ((900, 501), (1024, 1366)):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(CUT_SHORT) == []
        for name in page.locator(".name").all():
            assert name.evaluate(COVERED) == [name.text_content()]


@pytest.mark.parametrize("size", [3, 13])
def test_a_phone_can_read_all_tables_and_go_back(site, visit, size):
    member = visit(viewport=PHONE, has_touch=True)
    page = member.page
    room, [host, *_] = party_of(size, site, member, f"One of {size}")
    host.call("POST", f"{room}/start", {})
    page.goto(f"/{room}/screen")
    expect(page.locator("#standings li")).to_have_count(size)
    for width, height in ((844, 390), (320, 568)):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(TOO_SMALL) == []
        assert page.evaluate("document.documentElement.scrollWidth") == width
    assert serious_findings(page) == []
    way_back = page.get_by_role("link", name="Back to your table")
    for screen in (FULL_HD, HD, {"width": 1024, "height": 768}, PHONE):
        page.set_viewport_size(screen)
        assert way_back.evaluate(COVERED) == []
    way_back.click()
    page.wait_for_url("**/tables/room-*")


@pytest.mark.usefixtures("site_clock_stopped")
def test_a_small_phone_tells_the_bots_apart(site, visit):
    page = visit(viewport={"width": 320, "height": 568}).page
    page.goto("/rooms/new")
    page.get_by_role("button", name="Play against bots").click()
    page.wait_for_url("**/tables/*")
    site.skip(1)  # Bots pause before they bet.
    expect(page.locator(".ready")).to_have_count(3)
    names = page.locator(".seat:has(.ready) .name bdi").all()
    assert [name.evaluate("name => name.scrollWidth - name.clientWidth") for name in names] == [
        0
    ] * 3


CROWD = """async () => {
    const script = document.querySelector("script[src*='screen/main']").src;
    const { showGathered } = await import(new URL("../rooms/gathered.js", script));
    const standings = Array.from({ length: 70 }, (_, n) => ({ player: n, name: `Madeleine ${n}` }));
    showGathered({ standings });
    const fits = ({ scrollHeight, clientHeight }) => scrollHeight <= clientHeight;
    return [%s, fits(document.querySelector(".cloth"))];
}"""


def test_a_full_room_is_named_in_full(site, visit):
    member = visit(viewport=HD)
    room, _ = party_of(2, site, member, "First of many")
    member.page.goto(f"/{room}/screen")
    expect(member.page.locator("#gathered li")).to_have_count(2)
    assert member.page.evaluate(CROWD % CUT_SHORT) == [[], True]
