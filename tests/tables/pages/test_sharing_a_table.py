"""Several browsers at one table, and its clocks."""

from playwright.sync_api import expect

from tests.support.screens import layout_faults
from tests.support.visitor import DESKTOP, serious_findings


def open_table(site, name, *rules):
    site.run("game", name, *rules)
    site.run("table", name, "--game", name)
    return name


def test_two_browsers_share_a_table_while_a_third_watches(visit, site):
    table = open_table(site, "friends", "bet_seconds=600", "turn_seconds=600", "surrender=true")
    ann, bob, eve = (visit().join(table, name) for name in ("Ann", "Bob", "Eve"))
    site.stack("TS TD 9H 9S 6C 8C")
    ann.click("Bet")
    bob.sees(".seat .name:visible", "Ann")
    expect(bob.circle(4)).to_be_disabled()
    expect(eve.page.get_by_role("timer")).to_be_visible()
    bob.click("Bet", "Deal")
    bob.sees("#prompt", "Waiting for the other players")
    ann.click("Deal")
    bob.sees("#prompt", "Ann is playing")
    expect(bob.control("Stand")).to_be_disabled()
    assert serious_findings(bob.page) == []
    ann.click("Stand")
    bob.click("Surrender")
    ann.sees(".result", "You win 10")
    bob.sees(".result", "You lose 5")
    eve.sees(".outcome", ["Win +10", "Given up −5"])
    eve.sees(".seat .name:visible", ["Ann", "Bob"])
    assert ann.cards() == bob.cards() == eve.cards() == "9H 8C TS 9S TD 6C"

    ann.click("Re-bet")
    bob.sees(".amount", "10")
    assert (ann.cards(), bob.cards()) == ("", "9H 8C TS 9S TD 6C")
    assert serious_findings(bob.page) == []
    bob.open_replay()
    bob.click("Verify")
    expect(bob.page.locator("#coach-moves li").first).to_be_visible()
    assert serious_findings(bob.page) == []


def test_a_player_who_timed_out_sees_what_was_decided_for_them_and_then_the_reshuffle(visit, site):
    rules = ["bet_seconds=1", "turn_seconds=1", "penetration=0", "shuffle_seconds=600"]
    late = visit(has_touch=True).join(open_table(site, "hasty", *rules), "Late")
    site.stack("TS AH 9D 7C")
    late.click("Bet")
    for _ in ("as it happens", "after a reload"):
        late.sees(".result", "You win 10")
        decided = "Time ran out, so the table decided for you: Pass (spot 4), Stand (spot 4)"
        late.sees("#automatic", decided)
        late.sees(".hand .automatic", "auto")
        late.sees(".shoe-count", "Shuffling…")
        late.page.reload()
    late.sees("#automatic", decided)
    assert layout_faults(late.page) == {}
    late.page.set_viewport_size(DESKTOP)
    late.open_replay()
    late.sees(
        ".by-clock span:not(.visually-hidden)",
        [
            "No more bets. (automatic)",
            "You pass on insurance for spot 4. (automatic)",
            "You stand on spot 4. (automatic)",
        ],
    )


def test_a_player_is_still_told_after_a_reload_that_their_bets_went_back(visit, site):
    site.run("game", "fleeting", "private_turn_seconds=1")
    guest = visit().play_game("fleeting")
    guest.click("Bet")
    for _ in ("as it happens", "after a reload"):
        guest.sees("#automatic:visible", "Time ran out, and your bets went back to you.")
        guest.page.reload()


def test_a_new_name_reaches_a_table_at_which_nothing_happens(visit, site):
    table = open_table(site, "quiet", "bet_seconds=600", "turn_seconds=600")
    rude, eve = visit().join(table, "Rude"), visit()
    eve.page.clock.install()
    eve.join(table, "Evelyn")

    def rename(name):
        tab = rude.page.context.new_page()
        tab.goto("/account/name")
        tab.get_by_label("Your name").fill(name)
        tab.get_by_role("button", name="Save").click()
        tab.wait_for_url("/account")

    site.stack("TS 9H TD 8C")
    rude.click("Bet")
    eve.sees(".seat .name:visible", "Rude")
    rename("Civil")
    eve.sees(".seat .name:visible", "Civil")

    rude.click("Deal", "Stand")
    eve.sees(".outcome", "Win +10")
    rename("Polite")
    eve.sees(".seat .name:visible", "Polite")
    eve.sees(".seat .owner", "Civil")  # The last round's hand is in no view that a socket sends.
    eve.page.clock.fast_forward(30_000)
    eve.sees(".seat .owner", "Polite")
