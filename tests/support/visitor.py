"""A person in a browser, who finds things by role and name as an outside program would."""

import re
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

DESKTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 844}
# The tests' browser finds this name on the same machine, but gives it no secure context.
LAN_HOST = "lan.test"
PLAY_GAME = """(form, value) => {
  form.append(Object.assign(document.createElement("input"), { name: "game", value }));
  form.submit();
}"""
SAVE_DATA = "Object.defineProperty(navigator.connection, 'saveData', { value: true })"


def serious_findings(page):
    violations = Axe().run(page).response["violations"]
    return [
        (each["id"], [node["html"] for node in each["nodes"]])
        for each in violations
        if each["impact"] in ("serious", "critical")
    ]


@contextmanager
def visitors_to(browser, site):
    """Yields a function that makes visitors.

    Afterwards, it fails if any of them met a console error or made a request to another host.
    """
    visitors = []

    def arrive(**options):
        visitors.append(Visitor(browser, site, **options))
        return visitors[-1]

    yield arrive
    for visitor in visitors:
        visitor.context.close()
    for visitor in visitors:
        assert visitor.errors == [], visitor.errors
        assert {address.split("/")[2] for address in visitor.addresses} == {visitor.host}


class Visitor:
    def __init__(self, browser, site, *, fetches_ahead=False, **options):
        """By default they save data, since fetching a table's files ahead doubles the requests."""
        usual = {"viewport": DESKTOP, "reduced_motion": "reduce", "locale": "en-GB"}
        options = usual | {"base_url": site.url} | options
        self.site, self.host = site, options["base_url"].removeprefix("http://")
        self.context = browser.new_context(**options)
        self.context.set_default_timeout(60_000)
        if not fetches_ahead:
            self.context.add_init_script(SAVE_DATA)
        self.errors, self.addresses = [], []
        self.context.on("weberror", lambda error: self.errors.append(error.error.stack))
        self.context.on("console", lambda m: m.type == "error" and self.errors.append(m.text))
        self.context.on("request", lambda request: self.addresses.append(request.url))
        self.page = self.new_tab()

    def new_tab(self):
        page = self.context.new_page()
        page.on("websocket", lambda socket: self.addresses.append(socket.url))
        return page

    def play_now(self):
        self.page.goto("/")
        self.page.get_by_role("button", name=re.compile("^(Play now|Jouer maintenant)$")).click()
        self.page.wait_for_url("**/tables/*")
        return self

    def play_game(self, game):
        """Opens a private table, by giving the front page's form another game."""
        self.page.goto("/")
        self.page.locator("form[action='/play']").first.evaluate(PLAY_GAME, game)
        self.page.wait_for_url("**/tables/*")
        return self

    def join(self, table, name):
        self.page.goto(f"/tables/{table}")
        self.page.get_by_role("textbox").fill(name)
        self.page.keyboard.press("Enter")
        self.page.wait_for_url(f"**/tables/{table}")
        return self

    def control(self, name):
        """The button with this name, which may be followed by a price."""
        return self.page.get_by_role("button", name=re.compile(rf"^{name}( [\d.,\s]+)?$"))

    def click(self, *names):
        for name in names:
            self.control(name).click()

    def circle(self, spot):
        return self.page.locator(f".circle[data-spot='{spot}']")

    def seat(self, spot):
        return self.page.locator(f".seat[data-spot='{spot}']")

    def deal(self, cards, *spots):
        """Bets the chosen chip on each spot, and deals these cards."""
        self.site.stack(cards)
        for spot in spots or [1]:
            self.circle(spot).click()
        self.click("Deal")

    def finish_round(self):
        """Passes and stands, whatever the cards."""
        expect(self.page.locator(".dealer .card").first).to_be_visible()
        next_thing = self.page.locator(
            ":is([data-play=stand], [data-play=pass], [data-play=rebet]):enabled"
        )
        while next_thing.get_attribute("data-play") != "rebet":
            next_thing.click()

    def cards(self, within=".felt"):
        found = self.page.locator(f"{within} .fan .card")
        return " ".join(found.evaluate_all("cards => cards.map(card => card.dataset.card)"))

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_have_text(text)

    def open_replay(self):
        self.page.locator("#last-replay").click()
        expect(self.page.locator("#caption")).not_to_be_empty()

    def excuse_failed_connections(self):
        """Forgets the errors that Chromium logs when it tries to reach a site that is down."""
        self.errors[:] = [e for e in self.errors if "net::ERR_" not in e and "WebSocket" not in e]

    def api(self, path):
        return self.context.request.get(f"/api/v1/{path}").json()

    @property
    def table(self):
        return self.page.url.rpartition("/")[2]
