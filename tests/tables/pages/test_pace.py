"""Playing quickly: shortcuts, fast play and the last results, and what a hasty finger cannot do."""

import re

from playwright.sync_api import expect

from tests.support.visitor import serious_findings

# Each lit button or chip that is too small, off the screen, covered or overflowed by its name.
OUT_OF_REACH = """() => [...document.querySelectorAll("#dock :enabled, #results a, .tools > *")]
  .filter((node) => node.checkVisibility({ visibilityProperty: true }))
  .filter((node) => {
    const { x, y, width, height, right, bottom } = node.getBoundingClientRect();
    const onTop = node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    const inside = x >= 0 && y >= 0 && right <= innerWidth && bottom <= innerHeight;
    const nameFits = (node.querySelector("span")?.offsetWidth ?? 0) <= width;
    return !(onTop && inside && nameFits && Math.min(width, height) >= 44);
  }).map((node) => node.outerHTML)"""


def with_stopped_clock(guest):
    guest.page.clock.install(time=0)
    guest.play_now()
    expect(guest.page.locator("body")).to_have_attribute("data-link", "online")
    guest.page.clock.pause_at(3600)
    return guest


def test_repeat_and_twice_the_stake_take_one_tap_and_the_results_open_their_replays(guest):
    twice = "×2 Twice the stake"
    expect(guest.control(twice)).to_be_disabled()
    guest.deal("TS TH 9H TD 9D 8C", 1, 3)
    guest.click("Stand", "Stand")
    guest.site.stack("TS TH AH 9D 9S KC")
    guest.click("Repeat 20", "Insure", "Pass")
    guest.sees("#results a", ["−10", "+20"])

    guest.click(f"{twice} 40")
    guest.sees(".amount", ["20", "20"])
    expect(guest.control("Repeat")).to_be_disabled()
    guest.page.keyboard.press("w")
    guest.sees(".amount", ["40", "40"])
    guest.click("Undo", "Undo")
    expect(guest.control("Repeat")).to_be_enabled()
    assert guest.api("me")["held"] == 0

    guest.page.reload()
    guest.sees("#results a", ["−10", "+20"])
    assert serious_findings(guest.page) == []
    guest.page.get_by_role("link", name="+20: replay round").click()
    guest.page.wait_for_url(re.compile(r"/rounds/.*-1(\?|$)"))


def test_a_second_press_never_answers_a_decision_that_has_only_just_come_up(visit):
    guest = with_stopped_clock(visit())
    keyboard, clock, mouse = guest.page.keyboard, guest.page.clock, guest.page.mouse

    def twice(press, condition):
        press()
        condition()
        version = guest.api(f"tables/{guest.table}")["version"]
        clock.run_for(450)
        press()
        clock.run_for(100)
        expect(guest.page.locator(".control:enabled").first).to_be_attached()
        assert guest.api(f"tables/{guest.table}")["version"] == version

    def in_play(spot):
        return lambda: expect(guest.seat(spot)).to_contain_text("Hand in play")

    guest.deal("2S TH 9H 3D 9D 8C 4C", 1, 2)
    in_play(1)()
    clock.run_for(500)
    twice(lambda: keyboard.press("h"), lambda: guest.sees(".seat .total", ["9", "19"]))
    twice(lambda: keyboard.press("s"), in_play(2))
    # The betting buttons take the place of Stand when the round ends.
    box = guest.control("Stand").bounding_box()
    twice(
        lambda: mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2),
        lambda: guest.sees("#results a", ["0"]),
    )

    # A held Enter does not press the focused button again, even with the shortcuts turned off.
    keyboard.press("?")
    guest.page.get_by_label("Use these keys").uncheck()
    keyboard.press("Escape")
    guest.control("Bet").focus()
    for _ in range(3):
        keyboard.down("Enter")
    keyboard.up("Enter")
    guest.circle(3).click()
    guest.sees(".amount", ["10", "10"])


def test_a_focused_control_keeps_its_own_keys_at_the_table_and_in_the_replay(guest):
    page, keyboard = guest.page, guest.page.keyboard
    guest.deal("AS 9H KD 8C")
    expect(guest.control("Re-bet")).to_be_enabled()
    page.get_by_role("radio", name="Chip of 25").focus()
    keyboard.press("Space")
    expect(page.locator("[data-play=repeat] kbd")).to_be_hidden()
    guest.click("Bet")
    guest.sees(".amount", ["25"])
    # A click leaves the focus on neither a button nor a chip, so Space deals again.
    page.get_by_role("radio", name="Chip of 100").click()
    expect(page.locator("[data-play=repeat] kbd")).to_be_visible()
    guest.site.stack("AS 9H KD 8C")
    keyboard.press("Space")
    guest.sees(".result", "You win 37.50")

    guest.open_replay()
    slider = page.get_by_role("slider")
    slider.fill("2")
    slider.press("ArrowUp")
    expect(slider).to_have_value("3")
    guest.click("First step")
    keyboard.press("Space")
    expect(guest.control("Pause the replay")).to_be_visible()
    page.get_by_label("Speed").dispatch_event("pointerdown")
    page.get_by_label("Speed").press("End")
    expect(slider).to_have_value(slider.get_attribute("max"))
    expect(page.get_by_label("Speed")).to_have_value("700")


def test_fast_play_lands_the_cards_sooner_and_is_remembered(visit):
    guest = with_stopped_clock(visit(reduced_motion="no-preference"))
    guest.page.keyboard.press("f")
    guest.page.reload()
    expect(guest.control("Fast play")).to_have_attribute("aria-pressed", "true")
    guest.deal("TS 9H TD 8C")
    expect(guest.page.locator("#prompt")).to_be_empty()
    guest.page.clock.run_for(500)  # The four cards take 1.4 seconds at the usual pace.
    assert guest.cards() == "9H ?? TS TD"


def test_every_lit_button_is_in_reach_on_the_smallest_phone_either_way_round(visit):
    guest = visit(locale="fr", has_touch=True).play_now()

    def check(lit):
        expect(guest.control(lit)).to_be_enabled()
        for width, height in [(320, 568), (568, 320)]:
            guest.page.set_viewport_size({"width": width, "height": height})
            assert guest.page.evaluate(OUT_OF_REACH) == []

    guest.site.stack("8S AH 8D 7C")
    guest.click("Parier")
    check("Jouer")
    guest.click("Jouer")
    check("Assurance")
    guest.click("Passe")
    check("Partager")
    guest.click("Reste")
    check("Parier encore")
