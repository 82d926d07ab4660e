"""A room's table over a home network: a whole tournament, and what can befall a member."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.screens import layout_faults
from tests.support.visitor import DESKTOP, LAN_HOST, PHONE, serious_findings

GAMES = {
    "party": ["bet_seconds=600", "turn_seconds=600", "shuffle_seconds=0"],
    "hasty": ["bet_seconds=1", "penetration=0", "shuffle_seconds=600"],
}
FOUR_WIN = "TS TH TD TC 9H TS TH TD TC 9C"
# These note what is in sight for only a few seconds, which a slow test could miss.
NOTE_REACTIONS_AT = """seat => new MutationObserver(() => {
  seat.dataset.noted ||= seat.querySelector(".reaction")?.textContent ?? "";
}).observe(seat, { childList: true, subtree: true })"""
NOTE_RESULT_ON_LEAVING = """addEventListener("pagehide", () => {
  sessionStorage.result = document.querySelector(".result:not([hidden])")?.textContent;
})"""


@pytest.fixture(scope="module")
def site(make_site):
    site = make_site(CASINO_LAN_ADDRESSES=LAN_HOST)
    site.serve()
    for name, rules in GAMES.items():
        site.run("game", name, "min_bet=500", *rules)
    return site


@pytest.fixture
def arrive(visit, site):
    return lambda **options: visit(base_url=f"http://{LAN_HOST}:{site.port}", **options)


class Program:
    """A member who plays through the API."""

    def __init__(self, site):
        self.client = site.client()

    def ask(self, path, body=None):
        response = self.client.call("GET" if body is None else "POST", path, body)
        assert response.ok, response.text
        return response.json() if response.content else None

    def host(self, game, chips, rounds):
        room = self.ask("rooms", {"game": game, "chips": chips * 100, "rounds": rounds})
        self.room = f"rooms/{room['id']}"
        return f"/rooms/{room['id']}/join?invite={room['invite']}"

    def join(self, link):
        self.room, invite = re.search(r"(rooms/\w+)/join\?invite=(.+)", link).groups()
        self.ask(f"{self.room}/join", {"invite": invite})
        return self

    def order(self, action, **body):
        return self.ask(f"{self.room}/{action}", body)

    @property
    def table(self):
        return self.ask(self.room)["table"]

    def bet(self):
        view = self.client.look(self.table)
        [spot] = [r["spot"] for r in view["reserved"] if r["player"] == view["you"]["player"]]
        self.play("bet", bets={spot: 500}, client_seed="lucky")
        self.play("deal")

    def play(self, kind, **fields):
        self.client.look()
        assert "error" not in self.client.send(kind, **fields)


def join(visitor, link, name):
    visitor.page.goto(link)
    visitor.page.get_by_role("textbox").fill(name)
    visitor.page.keyboard.press("Enter")
    expect(visitor.page.locator("#gathered")).to_contain_text(name)
    return visitor


def test_a_tournament_of_two_tables_from_making_the_room_to_the_podium(arrive, site):
    site.stack(FOUR_WIN)
    ann = arrive()
    ann.page.goto("/rooms/new")
    ann.page.locator("[name=name], [name=username]").fill("Ann")
    ann.page.locator("[name=game]").select_option("party")
    ann.page.locator("[name=rounds]").fill("2")
    ann.page.locator("[name=min_bet]").fill("5")
    ann.click("Make the room")
    link = ann.page.get_by_label("Invitation link").input_value()
    # Members are dealt to the tables in turn, so Ann and Bob each sit first at one.
    bob = join(arrive(viewport=PHONE, has_touch=True, locale="fr-FR"), link, "Bob")
    programs = [Program(site).join(link) for _ in range(6)]
    expect(ann.page.locator("#gathered li")).to_have_count(8)
    ann.click("Start the tournament")

    ann.sees("#prompt", "Bet, or the clock stakes 5 for you")
    bob.sees("#room-stack", "1 000")
    assert ann.table != bob.table
    assert bob.page.evaluate("isSecureContext") is False
    expect(ann.page.get_by_role("timer")).to_be_visible()
    expect(ann.page.locator(".circle:enabled")).to_have_count(1)
    expect(ann.page.locator("#header-balance, #top-up")).to_have_count(0)
    ann.sees("#progress", "Round 1 of 2")

    def play_round(visitor, *stakes):
        mates = [each for each in programs if each.table == visitor.table]
        for mate in mates:
            mate.bet()
        visitor.play(*stakes, "deal", "stand")
        expect(visitor.page.locator(".seat[data-spot='2'] .hand.active")).to_be_visible()
        for mate in mates:
            mate.play("stand")

    play_round(ann, "bet")
    ann.sees("#prompt", "Waiting for the other tables")
    bob.sees("#room-place", "5 / 8")
    bob.sees("#leaders li:first-child", "1 Ann 1 010")
    play_round(bob, "bet", "bet")
    ann.sees("[data-situation]:visible", "Last round The biggest stack wins.")
    ann.sees("#standings li:first-child", "1 Bob 1,020")
    ann.sees("#room-rounds-left", "1")
    expect(bob.page.locator("[data-situation=last]")).to_be_visible()
    assert serious_findings(ann.page) == []
    assert layout_faults(bob.page) == {}

    play_round(ann, "rebet")
    ann.sees("[data-situation]:visible", "The podium comes when the other tables finish.")
    bob.page.emulate_media(reduced_motion="no-preference")
    bob.page.evaluate(NOTE_RESULT_ON_LEAVING)
    play_round(bob, "bet", "bet", "bet")
    expect(bob.page.locator(".final tbody tr").first).to_contain_text("Bob")
    ann.sees("h1:not(.visually-hidden)", "Bob wins")
    ann.sees(".podium-block", ["1 1,050", "2 1,020", "3 1,010"])
    assert bob.page.evaluate("sessionStorage.result") == "Vous gagnez 30"

    # The room's results are not the house's.
    ann.play_now().deal("AS 9H KD 8C")
    ann.sees(".result", "You win 15")
    ann.page.reload()
    ann.sees("#results a", ["+15"])


@pytest.mark.usefixtures("site_clock_stopped")
def test_a_member_goes_out_gets_a_fresh_stack_reacts_is_paused_and_is_removed(arrive, site):
    host = Program(site)
    cy = join(arrive(has_touch=True), host.host("party", 10, None), "Cy")
    room = host.order("start")
    [player] = [each["player"] for each in room["standings"] if each["name"] == "Cy"]
    site.stack("TS 5H 9H TD 6C TC")
    cy.sees("#prompt", "Choose a chip, then your circle")
    host.bet()
    cy.click("Bet", "Deal")
    cy.sees("#prompt", re.compile("is playing"))
    host.play("stand")
    cy.click("Stand")
    cy.sees("#prompt", "You are out, and watching")
    cy.sees("#standings .own", "2 Cy (You) out 0")
    expect(cy.page.get_by_text("The host can give you a fresh stack.")).to_be_visible()
    cy.page.set_viewport_size(PHONE)
    host.order("restack", player=player)
    cy.sees("#room-stack", "10")
    cy.sees("#standings .own", "2 Cy (You) fresh stack 10")

    cy.click("Standings and reactions")
    assert serious_findings(cy.page) == []
    cy.seat(2).evaluate(NOTE_REACTIONS_AT)
    cy.control("Thanks").press("Enter")
    expect(cy.seat(2)).to_have_attribute("data-noted", "🙏")
    cy.sees("[aria-live]", "Cy: Thanks")
    cy.click("Standings and reactions")
    cy.page.set_viewport_size(DESKTOP)
    expect(cy.page.locator(":popover-open")).to_have_count(0)
    cy.page.get_by_label("Mute reactions").check()
    cy.page.reload()
    expect(cy.page.get_by_label("Mute reactions")).to_be_checked()

    host.order("pause")
    cy.sees("#prompt", "The host has paused the room")
    host.order("reactions", reaction="wow")
    host.order("resume")
    cy.sees("#prompt", "Choose a chip, then your circle")
    cy.sees("[aria-live]", "")
    assert cy.errors == []
    host.order("remove", player=player)
    cy.sees(".notice:visible", "You are no longer in this room. Lobby")
    # The table's socket is refused a few more times before it gives up, and each refusal is logged.
    cy.page.close()
    cy.errors[:] = [each for each in cy.errors if "404" not in each and "WebSocket" not in each]


def test_an_absent_member_sees_what_the_clock_staked_for_them(arrive, site):
    host = Program(site)
    di = join(arrive(has_touch=True), host.host("hasty", 100, 3), "Di")
    site.stack("TS TH 9H TD TC 9C")
    host.order("start")
    for _ in ("as it happens", "after a reload"):
        di.sees("#automatic", "Time ran out, so the table decided for you: Bet 5, Stand (spot 2)")
        di.sees("#room-stack", "105")
        di.page.reload()
    di.sees("#room-rounds-left", "2")
    assert layout_faults(di.page) == {}


def test_a_removed_member_is_not_said_to_have_left(arrive, site):
    host = Program(site)
    link = host.host("party", 100, None)
    ed, other = join(arrive(), link, "Ed"), Program(site).join(link)
    host.order("start")
    host.order("remove", player=other.ask(other.room)["you"])
    ed.sees("#standings small", "removed")


def test_a_new_host_is_told_once_wherever_they_are(arrive, site):
    host = Program(site)
    flo = join(arrive(viewport=PHONE, has_touch=True), host.host("party", 100, None), "Flo")
    told = flo.page.get_by_text("You are now the host.")
    first, player = [each["player"] for each in host.ask(host.room)["standings"]]
    host.order("hand-over", player=player)
    expect(told).to_be_visible()
    flo.page.locator("#member").select_option(f"{player}")
    expect(flo.page.get_by_role("button", name="Remove")).to_have_css("opacity", "0.45")
    flo.page.goto(f"/{host.room}/do/hand-over?player={first}")
    flo.click("Make host")
    flo.page.get_by_text("Your place").wait_for()
    host.order("start")
    flo.sees("#room-stack", "100")
    expect(told).to_be_hidden()
    host.order("leave")
    expect(told).to_be_visible()
    assert layout_faults(flo.page) == {}
    flo.page.locator("#new-host").get_by_role("link", name="Host’s controls").click()
    flo.page.get_by_role("heading", name="Host’s controls").wait_for()
    flo.page.wait_for_load_state()
    expect(told).to_be_hidden()


def test_standings_say_when_they_may_be_stale(arrive, site):
    host, gus, sockets = Program(site), arrive(), []
    join(gus, host.host("party", 100, None), "Gus")
    host.order("start")
    gus.sees("#room-stack", "100")
    gus.page.route_web_socket("**/ws/rooms/*", sockets.append)  # These never answer.
    gus.page.clock.install()
    gus.page.reload()
    gus.page.clock.fast_forward(6000)  # The page waits this long for a greeting.
    stale = gus.page.get_by_text("The standings may be out of date.")
    expect(stale).to_be_visible()
    gus.page.route_web_socket("**/ws/rooms/*", lambda socket: socket.connect_to_server())
    gus.page.clock.fast_forward(6000)
    expect(stale).to_be_hidden()


def test_a_rematch_called_during_the_last_look_takes_everyone_along(arrive, site):
    host = Program(site)
    hal = arrive()
    hal.page.clock.install(time=0)
    hal.page.clock.pause_at(3600)
    join(hal, host.host("party", 100, 3), "Hal")
    host.order("start")
    hal.sees("#room-stack", "100")
    host.order("close")
    hal.sees("#prompt", "Play has ended")
    rematch = host.order("rematch")
    hal.page.clock.fast_forward(5000)  # The last look lasts this long.
    hal.page.wait_for_url(f"**/rooms/{rematch['id']}")
