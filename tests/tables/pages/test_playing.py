"""One player at a private table, in Chromium."""

import re

from django.templatetags.static import static
from playwright.sync_api import expect

from tests.support.screens import layout_faults
from tests.support.visitor import PHONE, serious_findings

ENGLISH = ["Bet", "Re-bet", "Deal", "Hit", "Stand", "Double", "Split", "Insure", "Pass"]
FRENCH = [
    "Parier", "Parier encore", "Jouer", "Carte", "Reste", "Doubler", "Partager", "Assurance",
    "Passe",
]  # fmt: skip
# The second tap comes before the answer to the first, which would have put the button out.
# A refusal is in sight for only a few seconds, so it is read as it appears.
REFUSAL_OF_TWO_TAPS = """button => new Promise((resolve) => {
  const refusal = document.getElementById("refusal");
  new MutationObserver(() => refusal.hidden || resolve(refusal.textContent))
    .observe(refusal, { childList: true });
  setTimeout(resolve, 60_000);
  button.click();
  button.click();
})"""


def enabled(visitor):
    buttons = visitor.page.locator(".control:enabled")
    return buttons.evaluate_all("all => all.map(button => button.dataset.play)")


def boxes(visitor):
    return [button.bounding_box() for button in visitor.page.locator(".control, .circle").all()]


def test_a_newcomer_plays_three_hands_at_once(guest):
    guest.deal("AS TH 9D TC KH 6C 9S 8D", 1, 2, 3)
    guest.sees("#header-balance", "970")
    assert guest.cards(".dealer") == "TC ??"
    guest.click("Stand", "Stand")
    guest.sees(".outcome", ["Blackjack +15", "Lose −10", "Push"])
    guest.sees(".result", "You win 5")
    guest.sees("#header-balance", "1,005")
    guest.sees("#session-net", "+5")
    assert guest.api("me")["balance"] == 100_500


def test_all_nine_controls_play_real_rounds_and_never_move(guest):
    places = boxes(guest)
    assert enabled(guest) == ["bet"]
    guest.site.stack("8S AH 8D 7C 3H 2D KS 9C")
    guest.click("Bet", "Deal")
    expect(guest.control("Insure")).to_have_accessible_name("Insure 5")
    assert enabled(guest) == ["insure", "pass"]
    guest.click("Insure")
    expect(guest.control("Split")).to_have_accessible_name("Split 10")
    assert boxes(guest) == places
    guest.click("Split", "Double", "Hit", "Stand")
    guest.sees(".outcome", ["Win +20", "Win +10"])
    guest.sees(".seat .insurance:visible", "Insured −5")
    guest.sees("#header-balance", "1,025")

    guest.site.stack("TS AH 9D KC")
    guest.click("Re-bet", "Deal", "Pass")
    guest.sees(".result", "You lose 10")
    guest.sees("#header-balance", "1,015")
    assert boxes(guest) == places


def test_no_other_button_can_be_mistaken_for_a_control_in_either_language(visit):
    for locale, names in [("en", ENGLISH), ("fr", FRENCH)]:
        visitor = visit(locale=locale).play_now()
        visitor.site.stack("TS 9H TD 8C")
        visitor.click(names[0], names[2], names[4])
        expect(visitor.page.locator("#last-copy")).to_be_visible()
        buttons = re.findall(r'button "(.*?)"', visitor.page.locator("body").aria_snapshot())
        alike = [text for text in buttons if any(n.lower() in text.lower() for n in names)]
        assert [text.removesuffix(" 10") for text in alike] == names


def test_french_covers_the_felt_the_numbers_and_the_refusals(visit):
    visitor = visit(locale="fr-FR").play_now()
    visitor.sees(".wide [data-print=pays]", "Black Jack paie 3 pour 2")
    visitor.page.get_by_role("radio", name="Jeton de 25").check()
    visitor.site.stack("AS 9H KD 8C")
    visitor.click("Parier", "Jouer")
    visitor.sees(".result", "Vous gagnez 37,50")
    visitor.sees("#header-balance", re.compile(r"^1\s037,50$"))
    visitor.page.get_by_role("radio", name="Jeton de 500").check()
    expect(visitor.control("Parier")).to_be_enabled()
    assert (
        visitor.control("Parier").evaluate(REFUSAL_OF_TWO_TAPS)
        == "Ici, la mise va de 1 à 500 jetons par case."
    )


def test_chips_add_up_in_the_circles_and_can_be_undone_and_cleared(guest):
    guest.page.keyboard.type("112")
    guest.page.get_by_role("radio", name="Chip of 100").check()
    guest.circle(3).click()
    guest.sees(".amount", ["20", "10", "100"])
    guest.click("Undo", "Undo")
    guest.sees(".amount", ["20"])
    guest.click("Clear")
    guest.sees("#header-balance", "1,000")
    guest.click("Undo")
    guest.sees(".amount", ["20"])
    assert guest.api("me")["held"] == 2000


def test_only_a_bet_that_would_be_accepted_is_lit(guest):
    guest.page.get_by_role("radio", name="Chip of 100").check()
    guest.deal("TS 9H TD 8C", 2, 2, 2)
    guest.click("Stand")
    expect(guest.control("Repeat 300")).to_be_enabled()
    assert enabled(guest) == ["bet", "rebet", "repeat"]
    guest.click("Re-bet", "Bet", "Bet")
    guest.sees(".amount", ["500"])
    assert enabled(guest) == ["rebet", "deal"]
    assert [guest.circle(spot).is_enabled() for spot in (1, 2, 3)] == [True, False, True]


def test_the_keyboard_alone_plays_and_cards_and_results_are_announced(guest):
    keyboard = guest.page.keyboard
    keyboard.press("?")
    expect(guest.page.get_by_role("dialog")).to_contain_text("SpaceRepeat")
    keyboard.press("Escape")
    guest.site.stack("AS 9H 6D 8C 3H")
    for key in ["ArrowRight", "b", "Enter"]:
        keyboard.press(key)
    guest.sees("#prompt", "Your turn: 7 / 17 against 9")
    keyboard.press("h")
    guest.sees("#prompt", "Your turn: 10 / 20 against 9")
    keyboard.press("s")
    guest.sees(".result", "You win 25")
    said = guest.page.get_by_role("log").locator("p").all_text_contents()
    assert "You get the 3 of hearts on spot 2, total 10 / 20." in said
    assert "The dealer turns over the 8 of clubs, total 17." in said
    assert "You win 25" in said
    expect(guest.control("Repeat")).to_be_enabled()
    keyboard.press("Space")
    guest.sees("#prompt", "Your turn: 7 / 17 against 9")


def test_cards_land_one_at_a_time_within_two_seconds_and_the_result_comes_after_them(visit):
    guest = visit(reduced_motion="no-preference")
    guest.page.clock.install(time=0)
    guest.play_now()
    expect(guest.page.locator("body")).to_have_attribute("data-link", "online")
    guest.page.clock.pause_at(3600)
    guest.deal("AS AH 9D 2C KH KC 9S 4D TH 5S", 1, 2, 3)
    expect(guest.page.locator("#prompt")).to_be_empty()
    counts = []
    for _ in range(20):
        guest.page.clock.run_for(100)
        counts.append(len(guest.cards().split()))
    assert sorted(set(counts) - {0}) == [1, 2, 3, 4, 5, 6, 7, 8]
    assert "stand" in enabled(guest)

    guest.click("Stand")
    expect(guest.page.locator(".dealer .card").last).to_have_attribute("data-card", "4D")
    assert guest.page.locator(".result").is_hidden()
    assert guest.page.locator("#header-balance").text_content() == "970"
    guest.page.clock.run_for(4000)
    assert guest.cards(".dealer") == "2C 4D TH 5S"
    guest.sees("#header-balance", "1,020")


def test_the_last_round_stays_in_sight_through_a_reload_until_the_next_bet(guest):
    guest.context.grant_permissions(["clipboard-read"])
    guest.deal("TS 9H TD 8C")
    guest.click("Stand")
    guest.sees(".result", "You win 10")
    as_played = guest.page.locator(".felt").inner_text()
    guest.page.reload()
    guest.sees("#last-id", "Round 1")
    assert (guest.cards(), guest.page.locator(".felt").inner_text()) == ("9H 8C TS TD", as_played)
    guest.sees(".shoe-count", "308 cards")
    guest.page.locator("#last-copy").click()
    assert guest.page.evaluate("navigator.clipboard.readText()") == f"{guest.table}-1"
    guest.click("Bet")
    expect(guest.page.locator(".card")).to_have_count(0)


def test_a_broke_player_is_offered_the_top_up_which_is_not_counted_as_a_win(guest):
    expect(guest.page.locator("#cashier")).to_be_hidden()
    guest.page.get_by_role("radio", name="Chip of 500").check()
    guest.deal("TS TH AD 9S 9H KC", 1, 2)
    guest.click("Pass", "Pass")
    guest.sees("#header-balance", "0")
    assert enabled(guest) == []
    guest.click("Top up")
    expect(guest.control("Bet")).to_be_enabled()
    guest.sees("#header-balance", "1,000")
    guest.sees("#session-net", "−1,000")
    expect(guest.page.locator("#cashier")).to_be_hidden()


def test_open_pages_keep_up_with_a_player_who_loses_their_last_chips_at_another_table(visit):
    guest = visit(has_touch=True).play_now()
    idle, lobby, guest.page = guest.page, guest.new_tab(), guest.new_tab()
    lobby.goto("/lobby")
    guest.play_game("vegas")
    guest.page.get_by_role("radio", name="Chip of 500").check()
    guest.deal("TS TH TD 9S 9H KC", 1, 2)
    for page in (idle, lobby):
        expect(page.locator("#open-hands")).to_have_text("Back to your hand: Vegas, private")
        expect(page.locator("#header-balance")).to_have_text("0")
    assert layout_faults(idle) == {}
    guest.click("Stand", "Stand")
    for page in (idle, lobby):
        expect(page.get_by_role("button", name="Top up")).to_be_visible()
        expect(page.locator("#open-hands")).to_be_hidden()
        expect(page.locator("#session-net")).to_have_text("−1,000")
    lobby.get_by_role("button", name="Top up").click()
    expect(idle.locator("#header-balance")).to_have_text("1,000")


def test_sound_is_off_until_it_is_turned_on(guest):
    sound = guest.control("Sound")
    expect(sound).to_have_attribute("aria-pressed", "false")
    sound.click()
    guest.deal("AS 9H KD 8C")
    guest.sees(".result", "You win 15")
    guest.page.reload()
    expect(sound).to_have_attribute("aria-pressed", "true")


def test_the_table_fits_a_phone_and_loads_in_under_150_kilobytes_compressed(visit):
    guest = visit(fresh=True, viewport=PHONE, has_touch=True).play_now()
    sizes = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
    assert guest.page.evaluate(sizes) == [PHONE["width"], PHONE["height"]]
    expect(guest.page.locator("body")).to_have_attribute("data-link", "online")
    # The bytes as sent, with whatever compression the site itself gives them.
    sent = guest.page.evaluate(
        """Object.fromEntries(performance.getEntries().filter((each) => each.encodedBodySize)
          .map((each) => [new URL(each.name).pathname, each.encodedBodySize]))"""
    )
    assert {f"/tables/{guest.table}", static("tables/live/main.js")} <= set(sent)
    assert sum(sent.values()) < 150_000


def test_axe_would_notice_dim_text_on_the_cloth_and_under_it(guest):
    guest.deal("TS 9H TD 8C")
    expect(guest.control("Stand")).to_be_enabled()
    # The count's grey would pass on the dark room, so only the cloth's own colour can fail it.
    for selector, grey in ((".shoe-count", "rgb(150, 150, 150)"), ("#prompt", "rgb(37, 37, 37)")):
        text = guest.page.locator(selector)
        text.evaluate("(text, grey) => text.style.color = grey", grey)
        expect(text).to_have_css("color", grey)
    [(rule, elements)] = serious_findings(guest.page)
    assert (rule, len(elements)) == ("color-contrast", 2)
