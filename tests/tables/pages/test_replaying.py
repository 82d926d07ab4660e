"""The replay, its coach and its proof, in Chromium."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

VECTORS = Path(__file__).parent.parent / "blackjack" / "cases" / "draws.jsonl"


def felt_of(visitor):
    parts = visitor.page.locator(".hand, .result, .insurance, .shoe-count")
    return visitor.cards(), parts.all_text_contents()


def play_fairly(guest, rounds=1):
    for _ in range(rounds):
        guest.click("Bet", "Deal")
        guest.finish_round()
    guest.open_replay()


def verify(guest, verdict):
    guest.click("Verify")
    expect(guest.page.locator("#proof")).to_have_attribute("data-verdict", verdict)
    return guest.page.locator("#proof li:not(.passed)").all_text_contents()


def tamper(guest, change):
    """The server lies about the round from now on."""

    def answer(route):
        record = route.fetch().json()
        change(record)
        route.fulfill(json=record)

    round = guest.page.locator("#copy-id").inner_text().strip()
    guest.page.route(f"**/api/v1/rounds/{round}", answer)


def test_a_replay_ends_on_the_round_as_played_and_can_be_walked_every_way(guest):
    guest.deal("8S TH AH 8D 6C 7C 3H 2D KS 9C", 1, 2)
    guest.click("Insure", "Pass", "Split", "Double", "Hit", "Stand", "Stand")
    guest.sees(".result", "You win 15")
    as_played, page = felt_of(guest), guest.page
    guest.open_replay()
    assert felt_of(guest) == as_played
    guest.sees(".replay-badge", "Replay")
    guest.sees(".facts dd", ["1,000", "+15", "1,015"])

    page.keyboard.press("Home")
    assert guest.cards() == ""
    page.keyboard.press("ArrowRight")
    guest.sees("#caption", "You bet 10 on spot 1.")
    page.keyboard.press("ArrowDown")
    guest.sees("#caption", "You insure spot 1 for 5.")
    page.get_by_role("link", name="You split spot 1 for 10.").click()
    page.wait_for_url(f"**?step={page.get_by_role('slider').input_value()}")
    page.reload()
    assert guest.cards() == "AH ?? 8S 8D TH 6C"
    page.get_by_role("slider").fill("4")
    guest.sees("#caption", "You bet 10 on spot 2.")
    page.keyboard.press("End")
    assert felt_of(guest) == as_played

    page.clock.install(time=0)
    page.clock.pause_at(3600)
    guest.click("Run the replay")
    page.clock.run_for(3 * 700)
    expect(page.get_by_role("slider")).to_have_value("3")
    page.get_by_label("Speed").select_option("Real time")
    page.clock.run_for(600_000)
    assert felt_of(guest) == as_played


def test_the_coach_values_every_legal_move_and_the_replay_does_not_wait_for_it(guest):
    guest.deal("5S 6H 6D TC 2H")
    guest.click("Stand")
    held = []
    guest.page.route("**/coach", lambda route: held.append(route))
    with guest.page.expect_request("**/coach"):
        guest.open_replay()
    guest.page.keyboard.press("ArrowUp")
    guest.sees("#caption", "You stand on spot 1.")
    guest.sees("#coach-says", "Working out the odds…")
    held[0].continue_()
    guest.sees("#coach-moves .move", ["Double", "Hit", "Stand"])
    guest.sees("#coach-moves em", ["best", "played"])
    # Published six-deck tables give about +0.68 for doubling 6-5 against a 6, and -0.15 to stand.
    guest.sees("#coach-says", re.compile(r"“Double” was best; “Stand” cost 8\.3\d on average"))


def test_verify_passes_on_fair_rounds_and_the_downloaded_record_passes_too(guest, site):
    play_fairly(guest, rounds=2)
    assert verify(guest, "fair") == []
    expect(guest.page.locator("#proof li")).to_have_count(5)
    expect(guest.page.locator("#proof")).to_contain_text("the previous round’s, less the cards")
    guest.page.get_by_role("link", name="Previous round").click()
    guest.page.wait_for_url("**-1*")
    assert verify(guest, "fair") == []
    expect(guest.page.locator("#proof")).to_contain_text("The shoe was full.")
    with guest.page.expect_download() as download:
        guest.page.get_by_role("link", name="Download the record").click()
    assert site.attempt("verify", download.value.path()).returncode == 0


def test_aces_split_again_without_a_hole_card_and_a_fair_round_of_that_game_verifies(visit, site):
    site.run("game", "europeen", "resplit_aces=true", "max_hands=3", "turn_seconds=600")
    guest = visit().join("europeen", "Zoé")
    guest.deal("AS KH AD AH AC 9C TD AS")
    expect(guest.control("Split")).to_be_enabled()
    assert guest.cards() == "KH AS AD"
    guest.click("Split")
    expect(guest.page.locator(".hand.active .card")).to_have_count(2)
    expect(guest.page.locator(".control:enabled")).to_have_text([re.compile("Stand|Split")] * 2)
    guest.click("Split")
    guest.sees(".result", "You lose 30")
    as_played = felt_of(guest)
    assert as_played[0] == "KH AS AS 9C AH TD AD AC"
    guest.open_replay()
    assert felt_of(guest) == as_played

    site.stack()
    guest.page.goto("/tables/europeen")
    play_fairly(guest)
    assert verify(guest, "fair") == []


def test_verify_accepts_notes_taken_before_an_upgrade_added_a_rule(guest):
    play_fairly(guest)
    tamper(guest, lambda record: record["rules"].update(added_later=False))
    assert verify(guest, "fair") == []


def test_verify_fails_on_each_thing_that_a_server_could_alter(guest):
    def other_card(record):
        record["cards"][2] = "2C" if record["cards"][2] != "2C" else "3C"

    def other_hand(record):
        record["spots"][0]["hands"][0]["cards"].append("AS")

    def other_shoe(record):
        record["proof"]["shoe"][0] += 1

    def proof_with(**fields):
        return lambda record: record["proof"].update(fields)

    play_fairly(guest, rounds=2)
    for change, complaint in [
        (other_card, "Card 3 should be the"),
        (other_hand, "The cards on the table are not"),
        (other_shoe, "The shoe is not the one this browser saw"),
        (other_shoe, "The shoe was neither full nor"),
        (proof_with(shoe=[6] * 52), "The shoe is not the one this browser saw"),
        (proof_with(server_seed="ab" * 32), "The revealed seed does not hash"),
        (proof_with(commitment="ab" * 32), "The commitment is not the one"),
        (proof_with(client_seeds=["theirs"]), "The seed that this browser sent was not used"),
        (lambda record: record["rules"].update(blackjack_pays="6:5"), "The rules are not those"),
    ]:
        tamper(guest, change)
        guest.click("Verify")
        expect(guest.page.locator("#proof .failed", has_text=complaint)).to_be_visible()
        guest.sees(".verdict", "This round does not verify.")


def test_verify_catches_a_dealer_who_really_stacked_the_shoe(guest):
    guest.deal("TS TS TS TS TS")
    guest.click("Stand")
    guest.open_replay()
    [complaint] = verify(guest, "failed")
    assert complaint.endswith("not the 10 of spades.")


def test_a_share_link_opens_the_round_to_a_stranger_who_is_told_what_they_cannot_check(visit):
    guest, stranger = visit().play_now(), visit()
    play_fairly(guest, rounds=2)
    guest.click("Make a share link")
    field = guest.page.locator("#shared-link input")
    expect(field).to_be_visible()
    stranger.page.goto(field.input_value())
    assert stranger.cards() == guest.cards()
    unchecked = verify(stranger, "partly")
    assert [line[:24] for line in unchecked] == [
        "This browser did not see",
        "The previous round is pr",
    ]


def test_without_webcrypto_as_on_a_lan_play_works_and_verify_says_why_it_cannot(visit):
    guest = visit()
    guest.context.add_init_script(
        "delete Crypto.prototype.subtle; delete Crypto.prototype.randomUUID"
    )
    play_fairly(guest.play_now())
    verify(guest, "noCrypto")
    expect(guest.page.locator(".verdict")).to_contain_text("plain HTTP")


def test_the_browser_draws_the_published_vectors(visit):
    page = visit().page
    page.goto("/")
    for vector in map(json.loads, VECTORS.read_text().splitlines()):
        drawn = page.evaluate(
            """async (v) => {
              const { commitmentOf, draw } = await import("/static/tables/proof/draws.js");
              const seeds = { seed: v.server_seed, clientSeeds: v.client_seeds };
              const cards = await draw({ ...v, ...seeds, round: v.number }, v.expect.cards.length);
              return { commitment: await commitmentOf(v.server_seed), cards };
            }""",
            vector,
        )
        assert drawn == vector["expect"]
