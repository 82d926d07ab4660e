"""What must also hold at a site that release 0.2.0 or a later one stored."""

import csv
import json
from collections import Counter

from tests.promises.released.checks import assert_unchanged, refusal_of_a_bet
from tests.promises.released.console_lists import who_did_what
from tests.promises.released.visiting import (
    PASSWORD,
    Browser,
    Program,
    operate,
    play,
    play_room_out,
)
from tests.support.live import Client
from tests.support.services import until


def shop_of(site):
    return Program(site, site.facts["api_keys"]["working"])


def console_of(site):
    if not site.restored:
        return Browser(site, site.facts["admin"]["cookies"])
    # A restore signs staff out, and each code of the stored administrator works only once.
    if not hasattr(site, "console"):
        site.console = Browser(site)
        site.console.submit("/admin/login/", username="checker", password=site.operator("checker"))
    return site.console


def stored_record(site, round_id):
    return json.loads((site.release.folder(site.stored_on) / f"round-{round_id}.json").read_text())


def refusal(answer):
    return answer.json()["error"]["code"]


def send_again(shop, outside_id, transfer, **changes):
    sent = {"id": transfer["id"], "amount": transfer["amount"]} | changes
    return shop.call("POST", f"players/{outside_id}/transfers", sent)


def the_key_works_within_its_scopes_and_the_revoked_one_does_not(site, facts):
    shop, revoked = shop_of(site), Program(site, facts["api_keys"]["revoked"])
    assert shop.do("GET", "players/ann")["id"] == facts["outside"]["player"]["id"]
    assert refusal(shop.call("GET", "casino")) == "forbidden"
    assert refusal(revoked.call("GET", "players/ann")) == "not_signed_in"


def a_repeated_transfer_gets_its_first_answer_and_the_player_plays_on(site, facts):
    shop, known = shop_of(site), facts["outside"]
    for transfer in known["transfers"]:
        assert_unchanged(send_again(shop, "ann", transfer).json(), transfer)
        assert_unchanged(shop.do("GET", f"transfers/{transfer['id']}"), transfer)
        assert refusal(send_again(shop, "ann", transfer, amount=1)) == "id_reused"
    assert_unchanged(shop.do("GET", "players/ann"), known["player"])
    paid = shop.do("POST", "players/ann/transfers", id="ann-later", amount=700)
    assert paid["balance"] == known["player"]["balance"] + 700
    ann = Client(site.port, known["token"]).sit("patient")
    play(ann, 1)
    assert ann.get("me")["balance"] == paid["balance"] + ann.get("rounds")["results"][0]["net"]


def packed_rounds_read_and_a_packed_command_is_answered_as_before(site, facts):
    known = facts["outside"]
    ann = Client(site.port, known["token"]).sit("patient")
    for round_id in known["packed_rounds"]:
        assert_unchanged(ann.get(f"rounds/{round_id}"), stored_record(site, round_id))
    path = f"tables/{ann.view['table']}/commands"
    reply = ann.call("POST", path, known["repeated"]["command"]).json()
    assert (reply["events"], reply["view"]["you"]["held"]) == (known["repeated"]["events"], 0)


def closed_accounts_stay_closed_and_their_chips_can_be_taken_back(site, facts):
    shop, known = shop_of(site), facts["closed"]
    transfer, path = known["transfer"], f"closed-players/{known['transfer']['player']}"
    assert refusal(shop.call("GET", "players/gone")) == "not_found"
    assert refusal(Client(site.port, known["token"]).call("GET", "me")) == "not_signed_in"
    assert_unchanged(send_again(shop, "gone", transfer).json(), transfer)
    assert shop.do("GET", path)["balance"] == known["balance"]
    taken = shop.do("POST", f"{path}/transfers", id="gone-out", amount=-known["balance"])
    assert taken["balance"] == 0
    assert shop.do("PUT", "players/gone")["id"] > transfer["player"]
    leaver = Browser(site)
    leaver.submit("/login", username="Leaver", password=PASSWORD)
    assert refusal(leaver.call("GET", "me")) == "not_signed_in"


def limits_set_by_staff_and_by_a_key_hold_while_their_loosening_waits(site, facts):
    protection = shop_of(site).do("GET", "players/careful/protection")
    assert_unchanged(protection, facts["protection"]["careful"])
    for known in facts["limited"]:
        player = Client(site.port, known["token"])
        assert_unchanged(player.get("me/limits"), known["limits"])
        limit = known["limits"]["daily_stake"]
        assert refusal_of_a_bet(player, limit + 100) == "limit_reached"
        assert refusal_of_a_bet(player, limit) is None
        assert "error" not in player.send("bet", bets={})


def a_suspension_by_a_revoked_key_holds_until_another_key_lifts_it(site, facts):
    shop = shop_of(site)
    assert_unchanged(shop.do("GET", "players/barred/protection"), facts["protection"]["barred"])
    player = Client(site.port, shop.do("POST", "players/barred/sessions", game="patient")["token"])
    assert refusal_of_a_bet(player, 100) == "excluded"
    paying = shop.call("POST", "players/barred/transfers", {"id": "barred-later", "amount": 100})
    assert refusal(paying) == "excluded"
    shop.protect("barred", "suspended", suspended=False)
    assert refusal_of_a_bet(player, 100) is None
    assert "error" not in player.send("bet", bets={})


def a_round_voided_after_the_deal_reads_and_a_waiting_adjustment_is_approved(site, facts):
    known, request = facts["disputed"], facts["waiting_request"]
    player = Client(site.port, known["token"])
    assert_unchanged(player.get(f"rounds/{known['round']}"), stored_record(site, known["round"]))
    assert_unchanged(player.get("me"), known["me"])
    operate(console_of(site), f"approvals/{request['id']}/approve")
    assert player.get("me")["balance"] == known["me"]["balance"] + request["amount"]


def the_console_still_says_who_did_what(site, facts):
    lists = who_did_what(console_of(site))
    for name, rows in facts["who_did_what"].items():
        assert Counter(rows) - Counter(lists[name]) == {}, name


def the_feed_keeps_its_items_and_its_cursor(site, facts):
    shop, known = shop_of(site), facts["feed"]
    items = shop.do("GET", f"feed?limit={len(known['results'])}")["results"]
    assert_unchanged(items, known["results"])
    paid = shop.do("POST", "players/careful/transfers", id="careful-later", amount=100)
    answer = shop.call("GET", f"feed?limit=1000&after={known['next']}")
    if site.restored:
        assert refusal(answer) == "cursor_restored"
    else:
        later = answer.json()["results"]
        assert paid["reference"] in [item["data"].get("reference") for item in later]
        assert {item["id"] for item in later}.isdisjoint(item["id"] for item in items)


def the_waiting_items_reach_the_webhook_under_the_old_secret(site, facts):
    waiting, taken = facts["webhook"]["waiting"], site.receiver.taken
    items = [item for item in facts["feed"]["results"] if item["id"] in waiting]
    assert items
    until(lambda: all(item["id"] in taken for item in items))
    assert_unchanged([taken[item["id"]] for item in items], items)


def the_ended_room_keeps_its_standings(site, facts):
    before, host = facts["ended_room"]["view"], Client(site.port, facts["ended_room"]["host"])
    assert_unchanged(host.get(f"rooms/{before['id']}"), before)
    [listed] = host.get("rooms")["results"]
    [own] = [row for row in before["standings"] if row["player"] == before["you"]]
    assert (listed["place"], listed["final_chips"]) == (own["place"], own["chips"])


def the_tournament_is_played_to_its_end(site, facts):
    known = facts["tournament"]
    before, dealt = known["view"], known["open_round"]
    members = [Client(site.port, token) for token in known["members"]]
    view = members[0].get(f"rooms/{before['id']}")
    for field in ("status", "rounds_left", "standings", "watch"):
        assert_unchanged(view[field], before[field])
    ended = play_room_out(before["id"], members)
    assert ended["ending"] == "last_round"
    record = members[0].get(f"rounds/{dealt['table']}-{dealt['round']}")
    assert record["status"] == ("voided" if site.restored else "settled")
    assert record["proof"]["commitment"] == dealt["commitment"]
    stacks = {row["player"]: row["chips"] for row in ended["standings"]}
    for member in members:
        nets = [r["net"] for r in member.get("rounds")["results"] if r["status"] == "settled"]
        assert len(nets) == before["rounds"]
        assert stacks[member.get("me")["id"]] == before["chips"] + sum(nets)


def the_rolled_up_days_give_the_same_reports(site, facts):
    shop, console = shop_of(site), console_of(site)
    for path, report in facts["reports"]["api"].items():
        assert_unchanged(shop.do("GET", path), report)
    for path, text in facts["reports"]["files"].items():
        now = console.open(path).content.decode("utf-8-sig")
        assert_unchanged(*[list(csv.DictReader(each.splitlines())) for each in (now, text)])


CHECKS = [
    the_key_works_within_its_scopes_and_the_revoked_one_does_not,
    a_repeated_transfer_gets_its_first_answer_and_the_player_plays_on,
    packed_rounds_read_and_a_packed_command_is_answered_as_before,
    closed_accounts_stay_closed_and_their_chips_can_be_taken_back,
    limits_set_by_staff_and_by_a_key_hold_while_their_loosening_waits,
    a_suspension_by_a_revoked_key_holds_until_another_key_lifts_it,
    a_round_voided_after_the_deal_reads_and_a_waiting_adjustment_is_approved,
    the_console_still_says_who_did_what,
    the_feed_keeps_its_items_and_its_cursor,
    the_waiting_items_reach_the_webhook_under_the_old_secret,
    the_ended_room_keeps_its_standings,
    the_tournament_is_played_to_its_end,
    the_rolled_up_days_give_the_same_reports,
]
