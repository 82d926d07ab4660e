"""Several browsers at one table, and its clocks."""

from itertools import combinations

from playwright.sync_api import expect

from tests.support.visitor import PHONE, serious_findings


def open_table(site, name, *rules):
    site.run("game", name, *rules)
    site.run("table", name, "--game", name)
    return name


def overlap(a, b):
    sides = [("x", "width"), ("y", "height")]
    return all(min(a[at] + a[size], b[at] + b[size]) - max(a[at], b[at]) > 2 for at, size in sides)


def test_two_browsers_share_a_table_while_a_third_watches(visit, site):
    table = open_table(site, "friends", "bet_seconds=600", "turn_seconds=600", "surrender=true")
    ann, bob, eve = (visit().join(table, name) for name in ("Ann", "Bob", "Eve"))
    site.stack("TS TD 9H 9S 6C 8C")
    ann.click("Bet")
    bob.sees(".seat .name:visible", "Ann")
    expect(bob.circle(1)).to_be_disabled()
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
    late = visit().join(open_table(site, "hasty", *rules), "Late")
    site.stack("TS AH 9D 7C")
    late.click("Bet")
    for _ in ("as it happens", "after a reload"):
        late.sees(".result", "You win 10")
        decided = "Time ran out, so the table decided for you: Pass (spot 1), Stand (spot 1)"
        late.sees("#automatic", decided)
        late.sees(".hand .automatic", "auto")
        late.sees(".shoe-count", "Shuffling…")
        late.page.reload()
    late.open_replay()
    late.sees(
        ".by-clock span:not(.visually-hidden)",
        [
            "No more bets. (automatic)",
            "You pass on insurance for spot 1. (automatic)",
            "You stand on spot 1. (automatic)",
        ],
    )


def test_seven_split_spots_stay_apart_on_a_phone_under_their_own_printed_rules(visit, site):
    rules = ["bet_seconds=600", "turn_seconds=600", "hit_soft_17=true", "blackjack_pays=6:5"]
    table = open_table(site, "crowd", "max_hands=4", *rules)
    site.stack("8S " * 7 + "9H " + "8D " * 7 + "8C " + "8H 8C 2C 2C 2C 2C 2C 2C " * 2 + "2C " * 15)
    bots = {spots: site.client() for spots in ("123", "456", "7")}
    for spots, bot in bots.items():
        bot.look(table)
        bot.send("bet", bets=dict.fromkeys(spots, 10_000))
    for bot in bots.values():
        bot.send("deal")
    four_hands, two_hands = (
        "split split hit hit stand stand split stand stand ",
        "split hit stand stand ",
    )
    for spots, bot in bots.items():
        bot.look()
        for move in "".join(four_hands if spot in "12" else two_hands for spot in spots).split():
            assert "error" not in bot.send(move)
    watcher = visit(viewport=PHONE).join(table, "Watcher")
    watcher.sees(".tall [data-print=pays]", "Blackjack pays 6 to 5")
    watcher.sees(".tall [data-print=dealer]", "Dealer must draw to 16 and hit soft 17")
    expect(watcher.page.locator(".seat .hand")).to_have_count(18)
    parts = watcher.page.locator(".fan, .seat .total, .stake, .circle, .seat .name")
    boxes = parts.evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")
    assert not [pair for pair in combinations(boxes, 2) if overlap(*pair)]
    assert all(box["left"] >= 0 and box["right"] <= PHONE["width"] for box in boxes)
    assert watcher.seat(3).locator(".card").first.bounding_box()["width"] >= 30
    in_sight = "all => all.map(slot => slot.offsetWidth / slot.firstChild.offsetWidth)"
    assert min(watcher.page.locator(".seat .slot").evaluate_all(in_sight)) > 0.35
