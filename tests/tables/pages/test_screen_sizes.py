"""The most crowded tables at every size of screen, in French, whose words are the longer."""

import pytest
from playwright.sync_api import expect

from tests.support.screens import layout_faults
from tests.support.visitor import DESKTOP, PHONE, serious_findings

FOUR_HANDS = ["split", "split", "stand", "stand", "split", "stand", "stand"]
# A stand-in for the longest notice, which takes a dozen time-outs to come by.
SHOW_LONG_NOTICE = """notice => Object.assign(notice, {
  hidden: false, textContent: "Le temps est écoulé : " + "Reste (case 3, main 1), ".repeat(12),
})"""
# A spot is kept for its player for a minute, so the next round's frame is made here from the last.
NEWCOMER_TAKES_SPOT_1 = """async () => {
  const { Drawing } = await import("/static/tables/drawing/drawing.js");
  const { byId, data } = await import("/static/tables/page.js");
  const past = { ...data.constant, ...data.steps.at(-1).frame };
  const spots = [{ ...past.spots[0], player: 0, name: "Newcomer", hands: [{ stake: 100 }] }];
  byId("felt").querySelector(".seats").replaceChildren();
  new Drawing(byId("felt"), { player: data.player }).show({ ...past, spots }, { past });
  return `Joueur ${past.spots[0].player}`;
}"""


@pytest.fixture(scope="module")
def site(make_site):
    site = make_site()
    site.serve()
    rules = ["decks=8", "max_hands=4", "surrender=true", "hit_soft_17=true", "blackjack_pays=6:5"]
    site.run("game", "classic", *rules, "bet_seconds=600", "turn_seconds=600")
    site.run("table", "crowd", "--game", "classic")
    return site


def resplit(rank):
    """The cards that make four hands of a pair."""
    return f"{rank}H {rank}C TC 3D {rank}S AC "


def test_a_private_table_fits_every_screen_from_its_first_bet_to_twelve_hands(visit, site):
    guest = visit(locale="fr", has_touch=True).play_now()
    page = guest.page
    page.locator(".site-meter dd:not(#session-clock)").evaluate_all(
        "figures => figures.forEach(figure => figure.textContent = '+99 999 999,50')"
    )
    assert layout_faults(page) == {}
    guest.play("bet")
    expect(guest.seat(2).locator(".amount")).to_have_text("10")

    site.stack("6S 7S 8S AH 6D 7D 8D 7C " + "".join(map(resplit, "678")))
    guest.circle(1).click()
    guest.circle(3).click()
    guest.play("deal", "insure")
    expect(guest.control("Passe")).to_be_enabled()
    assert layout_faults(page) == {}
    guest.play("insure", "pass", *(FOUR_HANDS * 3)[:-1])
    expect(page.locator(".seat .hand:nth-of-type(4).active")).to_have_count(1)
    expect(guest.control("Reste")).to_be_enabled()
    page.locator("#hint").click()
    page.locator("#count").click()
    expect(page.locator(".hinted")).to_have_count(1)
    assert layout_faults(page) == {}
    guest.play("stand")
    expect(guest.control("Parier encore")).to_be_enabled()
    page.locator("#automatic").evaluate(SHOW_LONG_NOTICE)
    assert layout_faults(page) == {}


def test_a_full_shared_table_and_its_replay_fit_every_screen_and_name_each_hand(visit, site):
    guest = visit(locale="fr", has_touch=True).join("crowd", "Camille")
    page = guest.page
    guest.sees(".tall [data-print=pays]", "Black Jack paie 6 pour 5")
    pairs = "4S 5S 6S 7S 8S 9S TS 9H 4D 5D 6D 7D 8D 9D TD 2C "
    drawn = resplit(4) + "2C 2D 2H " + "".join(map(resplit, "678")) + "TH 2S "
    site.stack(pairs + drawn + "2D 3C KD")  # The dealer's long hand busts.
    before, after = site.client(), site.client()
    for bot, spots in [(before, "12"), (after, "67")]:
        bot.look("crowd")
        bot.send("bet", bets=dict.fromkeys(spots, 10_000))
    for spot in (3, 4, 5):
        guest.circle(spot).click()
    expect(page.locator(".amount")).to_have_count(7)
    assert layout_faults(page) == {}

    def bot_plays(bot, moves):
        bot.look()
        for move in moves:
            assert "error" not in bot.send(move)

    guest.play("deal")
    expect(page.locator(".mine .ready")).to_have_count(3)
    bot_plays(before, ["deal"])
    bot_plays(after, ["deal"])
    bot_plays(before, [*FOUR_HANDS, "hit", "hit", "hit", "stand"])
    guest.play(*FOUR_HANDS * 3)
    expect(guest.seat(6).locator(".active")).to_have_count(1)
    assert layout_faults(page) == {}
    bot_plays(after, ["split", "stand", "stand", "surrender"])
    expect(guest.control("Parier encore")).to_be_enabled()
    expect(page.locator(".seat .outcome")).to_have_count(20)
    page.locator("#automatic").evaluate(SHOW_LONG_NOTICE)
    assert layout_faults(page) == {}
    assert serious_findings(page) == []

    page.goto("/rounds/crowd-1")
    expect(page.locator(".seat .outcome")).to_have_count(20)
    assert layout_faults(page) == {}
    for width, height in [(1280, 800), (1366, 650)]:
        page.set_viewport_size({"width": width, "height": height})
        expect(page.locator(".print.wide")).to_be_visible()  # A laptop keeps the arc.

    last_player = page.evaluate(NEWCOMER_TAKES_SPOT_1)
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        guest.sees(".seat[data-spot='1'] .name:visible", "Newcomer")
        guest.sees(".seat[data-spot='1'] .hands .owner:visible", last_player)
