"""A person in a browser, who finds things by role and name as an outside program would."""

import re
from contextlib import ExitStack, contextmanager
from pathlib import Path

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.support import tabs

DESKTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 844}
# The tests' browser finds this name on the same machine, but gives it no secure context.
LAN_HOST = "lan.test"
PLAY = """(value) => {
  const form = document.querySelector("form[action='/play']");
  if (value) form.append(Object.assign(document.createElement("input"), { name: "game", value }));
  form.submit();
}"""
SAVE_DATA = "Object.defineProperty(navigator.connection, 'saveData', { value: true })"
IS_NOT_DISABLED = """(name) => ![...document.querySelectorAll(".control:disabled")]
  .some((button) => [button.dataset.play, button.firstChild.textContent].includes(name))"""
SERIOUS_FINDINGS = Path(__file__).with_name("serious_findings.js").read_text()


def serious_findings(page):
    if page.evaluate("!window.axe"):
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(SERIOUS_FINDINGS)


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
        visitor.leave()
    for visitor in visitors:
        assert visitor.errors == [], visitor.errors
        assert {address.split("/")[2] for address in visitor.addresses} == {visitor.host}


class Visitor:
    def __init__(
        self,
        browser,
        site,
        *,
        viewport=DESKTOP,
        reduced_motion="reduce",
        fresh=False,
        fetches_ahead=False,
        **options,
    ):
        """By default they save data, since fetching a table's files ahead doubles the requests.

        Their tab may have the site's files from an earlier test. Ask for a `fresh` one to start
        with an empty cache, or to add an init script.
        """
        options = {"locale": "en-GB", "base_url": site.url} | options
        self.site, self.host = site, options["base_url"].removeprefix("http://")
        self._viewport, self._reduced_motion = viewport, reduced_motion
        self.errors, self.addresses, self._listeners = [], [], ExitStack()
        get_tab = tabs.new if fresh else tabs.borrow
        self._first_tab = get_tab(browser, script="" if fetches_ahead else SAVE_DATA, **options)
        self.context = self._first_tab.context
        self._listen(self.context, "weberror", lambda error: self.errors.append(error.error.stack))
        self._listen(self.context, "console", self._note_error)
        self._listen(self.context, "request", self._note_address)
        self.page = self._set_up(self._first_tab)

    def new_tab(self):
        return self._set_up(self.context.new_page())

    def leave(self):
        self.context.cookies()  # Any call first delivers the events that are on their way.
        self._listeners.close()
        tabs.give_back(self._first_tab)

    def _set_up(self, tab):
        tab.set_viewport_size(self._viewport)
        tab.emulate_media(reduced_motion=self._reduced_motion)
        self._listen(tab, "websocket", self._note_address)
        return tab

    def _listen(self, source, event, listener):
        source.on(event, listener)
        self._listeners.callback(source.remove_listener, event, listener)

    def _note_error(self, message):
        if message.type == "error":
            self.errors.append(message.text)

    def _note_address(self, request):
        self.addresses.append(request.url)

    def play_now(self):
        return self.play_game(None)

    def play_game(self, game):
        """Opens a private table by sending the front page's form, with any other game put in."""
        self.page.goto("/")
        self.page.evaluate(PLAY, game)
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
            self._wait_while_disabled(name)
            self.control(name).click()

    def play(self, *plays):
        """Clicks the table's controls by their commands, such as `stand`, in any language."""
        for play in plays:
            self._wait_while_disabled(play)
            self.page.locator(f"[data-play={play}]").click()

    def _wait_while_disabled(self, control):
        # A click would wait too, but it draws two frames at each try, and soon tries only seldom.
        self.page.wait_for_function(IS_NOT_DISABLED, arg=control, polling=40)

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
        # Given a list, Playwright does not describe the whole page at each try that fails.
        texts = text if isinstance(text, list) else [text]
        expect(self.page.locator(selector)).to_have_text(texts)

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
