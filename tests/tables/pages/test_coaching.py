"""Hints, the replay's remark, Your play and practice, in Chromium."""

import re

from playwright.sync_api import expect

from tests.support.screens import layout_faults
from tests.support.visitor import serious_findings

SMALL_PHONE = {"width": 320, "height": 568}
FIRST_LETTER_OF_EACH_LINE = """box => {
  const texts = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  const [range, lines] = [new Range(), {}];
  for (let text; (text = texts.nextNode()); ) {
    for (const word of text.data.matchAll(/[^ ]+/g)) {
      range.setStart(text, word.index);
      range.setEnd(text, word.index + 1);
      lines[Math.round(range.getBoundingClientRect().top)] ??= word[0][0];
    }
  }
  return Object.values(lines).join("");
}"""


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_player_asks_for_hints_and_then_practises_their_mistake_until_it_is_right(visit):
    guest = visit(viewport=SMALL_PHONE).play_now()
    page = guest.page
    guest.deal("5S TH 4D 9C 2S 5H")
    expect(guest.control("Hit")).to_be_enabled()
    expect(page.locator("#hint-says")).to_be_hidden()
    assert not any(address.endswith("/hint") for address in guest.addresses)
    page.route("**/hint", lambda route: route.fulfill(body="not JSON"), times=1)
    page.keyboard.press("a")
    guest.sees("#hint-says", re.compile(r"^Hit\. No card can bust this hand"))
    guest.click("Hit")
    expect(page.locator(".seat .card")).to_have_count(3)
    guest.click("Hit")
    guest.sees("#hint-says", re.compile(r"^Hit\. Standing wins only if the dealer busts, just 23%"))
    expect(page.locator(".hinted")).to_have_attribute("data-play", "hit")
    assert serious_findings(page) == []
    guest.click("Stand")
    expect(page.locator("#hint-says")).to_be_hidden()

    # With four small cards gone, a counter stands on this 16, but the chart still hits.
    page.locator("#results a").click()
    guest.sees("#coach-says .remark", re.compile("a card counter would choose “Stand”"))
    guest.sees("#coach-summary", re.compile("^By the chart: 2 of 3"))
    for size in ({"width": 568, "height": 320}, SMALL_PHONE):
        page.set_viewport_size(size)
        expect(page.locator("#coach-says")).to_be_in_viewport(ratio=0.5)  # The rest is the remark.

    page.goto("/history")
    page.get_by_text("Where you go wrong").click()
    guest.sees(".played td.mostly [aria-hidden]", "H×1")
    assert fits(page)
    assert serious_findings(page) == []

    page.get_by_role("link", name="Practise your mistakes").click()
    guest.sees("#kind", "One of your mistakes")
    page.keyboard.press("s")
    guest.sees("#lesson b", "The chart says: Hit.")
    expect(page.locator("#next")).to_be_in_viewport(ratio=1)
    assert fits(page)
    assert serious_findings(page) == []
    hands = page.evaluate("JSON.parse(document.getElementById('page-data').textContent).hands")
    others = [hand["move"] for hand in hands if hand["square"] != hands[0]["square"]]
    kinds = []
    for move in [*others[:3], "hit", *others[3:9]]:
        page.keyboard.press("Enter")
        kinds.append(page.locator("#kind").text_content())
        page.keyboard.press(page.locator(f"[data-play={move}]").get_attribute("data-key"))
    page.keyboard.press("Enter")
    assert kinds == ["A close call"] * 3 + ["Once more"] + ["A close call"] * 6
    guest.sees("#score", "Right first time: 9 of 10")
    page.reload()
    guest.sees("#kind", "A close call")
    assert len(guest.api("rounds")["results"]) == 1


def test_a_right_index_play_gets_no_remark_from_the_card_counter(visit):
    guest = visit().play_now()
    page = guest.page
    guest.deal("TS TH TD TC")
    guest.finish_round()
    guest.site.stack("KS 4H 2D 9C 9S 8H")  # The chart stands on 12, and a counter hits below zero.
    guest.play("repeat")
    guest.click("Hit")
    expect(page.locator("#results a")).to_have_count(2)
    replay = f"/rounds/{guest.api('rounds')['results'][0]['id']}"
    page.goto("/history/coach")
    guest.click("I count cards")
    expect(page.get_by_role("button", name="Grade me by the chart alone")).to_be_visible()
    with page.expect_response(f"**{replay}/coach") as remarks:
        page.goto(replay)
    assert [remark["move"] for remark in remarks.value.json()] == ["hit"]
    page.keyboard.press("End")
    guest.sees("#coach-says", re.compile("“Hit” is the right index play"))
    assert "card counter" not in page.locator("#coach-says").inner_text()


def test_a_player_is_corrected_afterwards_and_keeps_the_count(visit):
    guest = visit(viewport=SMALL_PHONE, locale="fr", has_touch=True).play_now()
    page = guest.page
    for key in "aak":
        page.keyboard.press(key)
    guest.sees("#count-says", "Compte 0, réel 0, jeux restants 6")
    guest.site.stack("5S TH 4D 9C 2S")
    guest.circle(1).click()
    guest.play("deal", "hit")
    expect(page.locator(".seat .card")).to_have_count(3)
    expect(page.locator("[data-play=stand]")).to_be_enabled()
    expect(page.locator("#hint-says")).to_be_hidden()
    expect(page.locator(".hinted")).to_have_count(0)
    guest.sees("#count-says", re.compile(r"^Compte \+2, réel 0, jeux restants 5,9"))
    with page.expect_response("**/hint"):
        page.reload()
    guest.sees("#count-says", re.compile(r"^Compte \+2,"))
    second_tab = guest.new_tab()
    second_tab.goto(page.url)
    expect(second_tab.locator("#count-says")).to_have_text(re.compile(r"^Compte \+2,"))
    second_tab.close()
    guest.play("stand")
    guest.sees("#hint-says", re.compile(r"^5 4 2 contre 10\s: Le tableau dit .*Reste.* coûte \d"))
    assert layout_faults(page) == {}

    page.keyboard.press("k")
    for _ in range(2):
        expect(page.locator("#quiz-open")).to_be_hidden()
        guest.site.stack("KS KH KD KC")
        guest.play("repeat", "stand")
    expect(page.locator("#quiz-open")).to_be_visible()
    expect(page.locator("#count-says")).to_be_hidden()
    assert layout_faults(page) == {}
    page.keyboard.press("q")
    assert serious_findings(page) == []
    page.keyboard.type("−5\n")
    guest.sees("#count-says", "Le compte est de −6, et non de −5.")


def test_the_count_waits_for_each_card_to_land(visit):
    guest = visit(reduced_motion="no-preference").play_now()
    guest.page.keyboard.press("k")
    guest.page.evaluate("""() => {
      window.counts = new Map();
      const note = () => {
        const cards = document.querySelectorAll(".felt .fan .card").length;
        const count = document.getElementById("count-says").textContent;
        if (!counts.has(cards)) counts.set(cards, count);
      };
      new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
    }""")
    guest.deal("2S 3H 4D 5C")
    guest.sees("#count-says", re.compile(r"^Count \+3,"))
    as_each_left_the_shoe = guest.page.evaluate(
        "[1, 2, 3].map(n => counts.get(n).split(/[ ,]/)[1])"
    )
    assert as_each_left_the_shoe == ["0", "+1", "+2"]


def test_a_game_that_is_shuffled_every_round_says_that_it_cannot_be_counted(visit, site):
    site.run("game", "shuffled", "penetration=0")
    guest = visit().play_game("shuffled")
    guest.click("Hi-Lo count")
    guest.sees("#count-says", "This game is shuffled after every round, so it cannot be counted.")


def test_each_figure_of_the_count_stays_on_the_line_of_its_name(visit):
    guest = visit(viewport=SMALL_PHONE).play_now()
    guest.page.keyboard.press("k")
    guest.deal("TS TH 6D 9C")
    guest.sees("#count-says", "Count −1, true −1, decks left 5.9")
    first_letters = guest.page.locator("#count-says").evaluate(FIRST_LETTER_OF_EACH_LINE)
    assert first_letters in ("Ct", "Cd", "Ctd")
