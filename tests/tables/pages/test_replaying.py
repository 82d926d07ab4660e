"""The replay, its coach and its proof, in Chromium."""

import copy
import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.services import until
from tests.support.visitor import serious_findings

SEND = """async ([table, command]) => {
  const token = document.querySelector("[name=csrfmiddlewaretoken]").value;
  const headers = { "X-CSRFToken": token, "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify(command) };
  return (await fetch(`/api/v1/tables/${table}/commands`, request)).status;
}"""
TRANSLATE = """() => {
  document.documentElement.lang = "ar-EG";
  document.querySelector("#events span").textContent = "What a browser's translator writes";
}"""
HAS_NOTED_A_REOPENING = "(id) => localStorage[`vingt-et-un:seen:${id}-1`].includes('abandoned')"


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
    guest.page.route("**/review", lambda route: held.append(route))
    with guest.page.expect_request("**/review"):
        guest.open_replay()
    guest.page.keyboard.press("ArrowUp")
    guest.sees("#caption", "You stand on spot 1.")
    guest.sees("#coach-says", "Working out the odds…")
    held[0].continue_()
    guest.sees("#coach-moves .move", ["Double", "Hit", "Stand"])
    guest.sees("#coach-moves em", ["chart", "played"])
    # Published six-deck tables give about +0.68 for doubling 6-5 against a 6, and -0.15 to stand.
    guest.sees(
        "#coach-says", re.compile(r"The chart says “Double”; “Stand” costs 8\.[23]\d on average")
    )


def test_verify_passes_on_fair_rounds_and_the_downloaded_record_passes_too(guest, site):
    play_fairly(guest, rounds=2)
    assert verify(guest, "fair") == []
    expect(guest.page.locator("#proof li")).to_have_count(8)
    expect(guest.page.locator("#proof")).to_contain_text("the previous round’s, less the cards")
    guest.page.get_by_role("link", name="Previous round").click()
    guest.page.wait_for_url("**-1*")
    assert verify(guest, "fair") == []
    expect(guest.page.locator("#proof")).to_contain_text("The shoe was full.")
    with guest.page.expect_download() as download:
        guest.page.get_by_role("link", name="Download the record").click()
    assert site.attempt("verify", download.value.path()).returncode == 0


@pytest.mark.usefixtures("site_clock_stopped")
def test_aces_split_again_without_a_hole_card_and_a_fair_round_of_that_game_verifies(visit, site):
    site.run("game", "europeen", "resplit_aces=true", "max_hands=3")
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
    expect(guest.page.locator("#events [aria-current]")).to_be_in_viewport()


def test_verify_says_why_an_altered_or_damaged_round_does_not_verify(guest):
    def hand(record):
        return record["spots"][0]["hands"][0]

    def other_card(record):
        record["cards"][2] = "2C" if record["cards"][2] != "2C" else "3C"

    def other_shoe(record):
        record["proof"]["shoe"][0] += 1

    def proof_with(**fields):
        return lambda record: record["proof"].update(fields)

    def fails_with(complaint):
        assert any(complaint in line for line in verify(guest, "failed")), complaint
        guest.sees(".verdict", "This round does not verify.")

    play_fairly(guest, rounds=2)
    round_id, served = guest.api("rounds")["results"][0]["id"], []
    honest = guest.api(f"rounds/{round_id}")
    guest.page.route(f"**/api/v1/rounds/{round_id}", lambda route: route.fulfill(body=served[-1]))
    for change, complaint in [
        (other_card, "Card 3 should be the"),
        (lambda record: hand(record).update(outcome="surrender"), "“outcome” is Given up"),
        (lambda record: record["events"][-2].update(paid=7), "“payout” is 0.07, but playing"),
        (lambda record: record["events"][1].update(soft=True), "Step 1 is not what playing"),
        (lambda record: record["events"].pop(), "stops before the end"),
        (lambda record: record["events"][1]["command"].update(id="x"), "accepted a “Bet”"),
        (lambda record: record.update(id="other-1"), "that of round other-1"),
        (other_shoe, "The shoe is not the one this browser saw"),
        (other_shoe, "The shoe was neither full nor"),
        (proof_with(server_seed="ab" * 32), "The revealed seed does not hash"),
        (proof_with(server_seed=None), "damaged: “seed”"),
        (proof_with(commitment="ab" * 32), "The commitment is not the one"),
        (lambda record: record["rules"].update(blackjack_pays="6:5"), "The rules are not those"),
        (lambda record: record.pop("proof"), "damaged, and cannot be read"),
    ]:
        change(record := copy.deepcopy(honest))
        served.append(json.dumps(record))
        fails_with(complaint)
    for text in (json.dumps(honest)[:-9], "null", "<html>"):
        served.append(text)
        fails_with("record is damaged")
    served.append(json.dumps(honest))
    guest.page.evaluate(TRANSLATE)
    assert verify(guest, "fair") == []

    def other_net(route):
        page = re.sub(r'(id="net".*?>)[^<]*', r"\1+999", route.fetch().text())
        route.fulfill(body=page, content_type="text/html")

    guest.page.route(re.compile(rf"(?<!v1)/rounds/{round_id}(\?|$)"), other_net)
    guest.page.reload()
    fails_with("its “net result” is +999")
    assert serious_findings(guest.page) == []


def test_honest_play_raises_no_alarm_across_a_change_of_rules_two_tabs_and_two_devices(visit, site):
    guest = visit(locale="fr-FR").play_now()
    table, first_tab = guest.table, guest.page

    def send(**command):
        """Plays through the API, which is all that another device is to this browser."""
        version = guest.api(f"tables/{table}")["version"]
        command |= {"id": f"c{version}", "version": version}
        assert guest.page.evaluate(SEND, [table, command]) == 200

    def verdict_is(verdict):
        guest.finish_round()
        guest.open_replay()
        guest.page.keyboard.press("v")
        expect(guest.page.locator("#proof")).to_have_attribute("data-verdict", verdict)
        guest.page.goto(f"/tables/{table}")

    bet, deal = "[data-play=bet]", "[data-play=deal]"
    first_tab.click(bet)
    first_tab.click("#clear")
    expect(first_tab.locator("#clear")).to_be_disabled()
    site.run("game", "classic", "private_turn_seconds=301")
    first_tab.wait_for_function(HAS_NOTED_A_REOPENING, arg=table)
    first_tab.click(bet)
    guest.page = guest.new_tab()
    guest.page.goto(f"/tables/{table}")
    guest.page.click(bet)
    guest.page.click(deal)
    verdict_is("fair")

    guest.page.click("[data-play=rebet]")
    expect(guest.page.locator("#clear")).to_be_enabled()
    send(type="bet", bets={"1": 700}, client_seed="elsewhere")
    guest.page.click(deal)
    verdict_is("partly")


def test_verify_catches_a_dealer_who_really_stacked_the_shoe(guest):
    guest.deal("TS TS TS TS TS")
    guest.click("Stand")
    guest.open_replay()
    [complaint] = verify(guest, "failed")
    assert complaint.endswith("not the 10 of spades.")


def test_a_stranger_verifies_what_they_can_of_a_shared_round_until_its_link_is_revoked(visit):
    guest, stranger = visit(fresh=True), visit(fresh=True)
    for visitor in (guest, stranger):  # Browsers withhold these over plain HTTP, as on a LAN.
        visitor.context.add_init_script(
            "delete Crypto.prototype.subtle; delete Crypto.prototype.randomUUID;"
            "delete Navigator.prototype.clipboard"
        )
    guest.play_now()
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
    assert serious_findings(guest.page) == []
    guest.click("Revoke the link")
    guest.sees("#revoked", "The share link is revoked.")
    expect(guest.control("Make a share link")).to_be_focused()
    stranger.click("Verify")
    expect(stranger.page.locator("#trouble")).to_contain_text("no longer open to you")
    assert "404" in stranger.errors.pop()


def test_a_tournaments_round_verifies_for_a_member_who_was_staked_by_the_clock(guest, site):
    site.run("game", "brisk", "bet_seconds=1")
    host = guest.api("me")["id"]
    started = site.python(
        "from tables.rooms import hosting\n"
        f"room = hosting.create({host}, 'brisk', 1000, 1)\n"
        f"hosting.start(room, {host})\n"
        "print(room)"
    )
    until(lambda: guest.api(f"rooms/{started.strip()}")["status"] == "ended")
    [round] = guest.api("rounds")["results"]
    guest.page.goto(f"/rounds/{round['id']}?step=1")
    guest.sees("#caption", "You bet 1 on spot 1. (automatic)")
    [unseen] = verify(guest, "partly")
    assert "did not see" in unseen
    assert guest.api(f"rounds/{round['id']}/review")["decisions"] == []
