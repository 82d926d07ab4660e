"""The main flows in Firefox and WebKit. Only `make test-browsers` runs them."""

import json

import pytest

from tests.support.page_client import PASSWORD
from tests.support.services import until
from tests.support.visitor import DESKTOP, PHONE
from tests.support.webdrivers import Firefox, WebKit

ENTER, TAB = "\ue007", "\ue004"
# The centre of the button or link of that name, once it is lit, still and not covered.
PLACE_OF = """(name) => {
  const named = new RegExp(`^${name}( [−+\\\\d.,\\\\s]+)?$`);
  const nameOf = (each) => each.ariaLabel ?? each.textContent.replace(/\\s+/g, " ").trim();
  for (const each of document.querySelectorAll("button:enabled, a[href]")) {
    if (!named.test(nameOf(each)) || !each.checkVisibility()) continue;
    each.scrollIntoView({ block: "nearest" });
    const box = each.getBoundingClientRect();
    const [x, y] = [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
    const still = each.lastPlace === `${x} ${y}`;
    each.lastPlace = `${x} ${y}`;
    if (still && each.contains(document.elementFromPoint(x, y))) return { x, y };
  }
}"""
NOTE_ERRORS = """window.noting ??= ["error", "unhandledrejection"].map((kind) =>
  addEventListener(kind, (event) => (sessionStorage.error = event.message ?? event.reason)))"""


class Person:
    def __init__(self, browser, site, folder):
        self.browser, self.site, self.folder = browser, site, folder

    def go(self, path):
        self.browser.go(self.site.url + path)

    def waits_for(self, expression):
        loaded = f"document.readyState === 'complete' && ({NOTE_ERRORS})"
        try:
            return until(lambda: self.browser.evaluate(f"{loaded} && ({expression})"), 30)
        except TimeoutError:
            pytest.fail(f"never true: {expression[-120:]}\nSee {self.photograph('failure')}")

    def sees(self, text):
        self.waits_for(f"document.body.innerText.includes({json.dumps(text)})")

    def click(self, *names):
        for name in names:
            place = self.waits_for(f"({PLACE_OF})({json.dumps(name)})")
            press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
            actions = [{"type": "pointerMove", **place}, *press]
            self.browser.act({"type": "pointer", "id": "mouse", "actions": actions})

    def type(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.browser.act({"type": "key", "id": "keyboard", "actions": actions})

    def plays(self, hand):
        self.waits_for(f"document.querySelector('#prompt').textContent.includes('{hand}')")

    @property
    def balance(self):
        return int(self.waits_for("document.querySelector('#header-balance').dataset.cents"))

    def finds_that_the_page_fits(self, name):
        picture = self.photograph(name)
        spill = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
        assert self.browser.evaluate(spill) == 0, picture

    def photograph(self, name):
        path = self.folder / f"{name}.png"
        path.write_bytes(self.browser.screenshot())
        return path


@pytest.fixture(params=[Firefox, WebKit])
def person(request, site, tmp_path):
    with request.param() as browser:
        browser.start(tmp_path)
        yield Person(browser, site, tmp_path)


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_newcomer_splits_a_hand_verifies_it_and_signs_up(person, site, screen):
    site.stack()
    person.browser.resize(screen)
    person.go("/")
    person.waits_for(f"innerWidth === {screen['width']}")
    person.finds_that_the_page_fits("home")
    person.click("Play now")

    site.stack("8S 6H 8D TC TS 9D KH")
    person.click("Circle 2.*", "Deal")
    person.plays("16 against 6")
    stake = 100_000 - person.balance
    person.go("/lobby")
    person.finds_that_the_page_fits("lobby")
    person.click("Back to your hand: .*", "Split")
    person.plays("18 against 6")
    person.finds_that_the_page_fits("split")
    person.click("Stand")
    person.plays("17 against 6")
    person.click("Stand")
    until(lambda: person.balance == 100_000 + 2 * stake)

    # Stacked cards do not follow from the seeds, so only a fair round can verify.
    site.stack()
    person.click("Re-bet", "Deal")
    second_round_ended = "document.querySelector('#last-id').textContent.endsWith(' 2')"
    lit = "document.querySelector(':is([data-play=stand], [data-play=pass]):enabled')?.dataset.key"
    while (key := person.waits_for(f"{second_round_ended} || {lit}")) is not True:
        person.type(key.lower())

    person.go("/history")
    person.sees("All your rounds")
    person.finds_that_the_page_fits("history")
    person.click("Round 1", "Last step", "Verify")
    person.sees("does not verify")
    person.go("/history")
    person.click("Round 2", "Verify")
    person.sees("Verified")
    person.finds_that_the_page_fits("verified")

    person.go("/signup")
    person.waits_for("document.activeElement.name === 'username'")
    name = f"{type(person.browser).__name__}{screen['width']}".lower()
    person.type(TAB.join([name, "", PASSWORD, PASSWORD]) + ENTER)
    person.sees(f"Welcome, {name}.")
    assert person.browser.evaluate("sessionStorage.error") is None
