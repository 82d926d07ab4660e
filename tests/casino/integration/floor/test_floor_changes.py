import io
import json

import pytest
from django.core.management import call_command

from casino.console.queries.significant import newest_events
from casino.proof.models import AuditRun
from ledger.models import NotableEvent
from tables.writing import operating, protection
from tests.support.gambler import Gambler

OPEN_HAND = "TS 9H 6D 8C"


def code(answer):
    return answer["error"]["code"]


@pytest.fixture
def floor(shop):
    shop.put("games/high/rules", seen=0, rules={"min_bet": 500})
    shop.put("tables/vip/game", seen=0, game="classic")
    return shop.player("ann")


CHANGES = [
    ("games/high", "games/high/rules", {"rules": {"decks": 8}}, {"rules": {"decks": 6}}),
    ("games/high", "games/high/retired", {"retired": True}, {"retired": False}),
    ("tables/vip", "tables/vip/game", {"game": "high"}, {"game": "classic"}),
    ("tables/vip", "tables/vip/paused", {"paused": True}, {"paused": False}),
    ("tables/vip", "tables/vip/closed", {"closed": True}, {"closed": False}),
    ("casino", "casino/paused", {"paused": True}, {"paused": False}),
    ("players/ann/protection", "players/ann/limits", {"daily_loss": 100}, {"daily_loss": None}),
    ("players/ann/protection", "players/ann/suspended", {"suspended": True}, {"suspended": False}),
]


@pytest.mark.sqlite_only
@pytest.mark.parametrize(("thing", "path", "do", "undo"), CHANGES)
def test_a_change_names_its_key_repeats_harmlessly_and_overwrites_nothing(
    shop, floor, thing, path, do, undo
):
    before = shop.get(thing)
    done = shop.put(path, seen=before["revision"], reason=" the\n reason ", **do)
    assert before != done == shop.get(thing)
    named = [each.actor for each in newest_events().rows if each.reason == "the reason"]
    assert named == [shop.key.pk]
    written = NotableEvent.objects.count()
    assert shop.put(path, seen=before["revision"], **do) == done
    assert code(shop.put(path, seen=before["revision"], **undo)) == "stale"
    assert NotableEvent.objects.count() == written
    assert shop.put(path, seen=done["revision"], **undo)["revision"] > done["revision"]
    assert code(shop.put(path, seen=before["revision"], **do)) == "stale"  # A very late repeat.


def test_the_console_names_the_key_and_the_books_stay_proved(shop, floor, console_client, tmp_path):
    floor.bet()
    shop.post(f"rounds/{floor.table}-1/void")
    for thing, path, do, _ in CHANGES:
        shop.put(path, seen=shop.get(thing)["revision"], **do)
    page = console_client().get("/admin/significant/").content.decode()
    assert page.count(shop.key.account.username) >= len(CHANGES)
    call_command("audit", stdout=io.StringIO())
    assert AuditRun.objects.get().result == "passed"
    call_command("export", stdout=(export := io.StringIO()))
    (tmp_path / "ledger.jsonl").write_text(export.getvalue())
    record = tmp_path / "round.json"
    record.write_text(json.dumps(shop.get(f"rounds/{floor.table}-1")))
    for file in tmp_path / "ledger.jsonl", record:
        call_command("verify", str(file), stdout=(said := io.StringIO()))
        assert "OK" in said.getvalue()


def test_creating_never_takes_over_what_exists(shop, floor):
    assert shop.put("games/high/rules", seen=0, rules={"min_bet": 500})["revision"] == 1
    assert code(shop.put("games/high/rules", seen=0, rules={})) == "stale"
    assert shop.put("tables/VIP/game", seen=0, game=" Classic ")["id"] == "vip"
    assert code(shop.put("tables/vip/game", seen=0, game="high")) == "stale"
    assert code(shop.put("games/typo/rules", seen=1, rules={})) == "not_found"
    assert code(shop.put("tables/typo/game", seen=1, game="high")) == "not_found"
    assert shop.put("games/high/rules", seen=1, rules={"decks": 8})["rules"]["min_bet"] == 500
    assert "vip" in [table["id"] for table in shop.every("tables")]
    assert "high" in [game["name"] for game in shop.every("games")]


def test_play_leaves_a_revision_alone_and_staff_move_it(shop, floor):
    seen = shop.get("tables/vip")["revision"]
    Gambler("vip").bet()
    assert shop.get("tables/vip")["revision"] == seen
    operating.set_table_paused("vip", True, None, "a fault")
    assert code(shop.put("tables/vip/paused", seen=seen, paused=False)) == "stale"


def test_a_looser_limit_waits_and_the_players_own_stays(shop, floor, wait):
    protection.set_limits(floor.id, {"daily_loss": 700}, "player", floor.id)
    seen = shop.get("players/ann/protection")["revision"]
    seen = shop.put("players/ann/limits", seen=seen, daily_stake=500)["revision"]
    answer = shop.put("players/ann/limits", seen=seen, daily_stake=None, daily_loss=None)
    assert (answer["in_force"]["daily_stake"], answer["in_force"]["daily_loss"]) == (500, 700)
    assert floor.refusal("bet", bets={1: 600}) == "limit_reached"
    wait(48 * 3600 + 1)
    assert floor.bet(600)["view"]["you"]["held"] == 600


def test_a_void_gives_stakes_back_once_and_an_open_round_shows_nothing(shop, floor, stack):
    stack(OPEN_HAND)
    balance = floor.wallet_state.balance
    floor.deal()
    round = shop.get(f"tables/{floor.table}")["open_round"]
    assert code(shop.get(f"rounds/{round}")) == "not_found"
    voided = shop.post(f"rounds/{round}/void")
    assert (voided["status"], floor.wallet_state.balance) == ("voided", balance)
    assert shop.post(f"rounds/{round}/void") == voided


def test_a_settled_round_cannot_be_voided(shop, floor):
    assert code(shop.post(f"rounds/{floor.play_round()}/void")) == "illegal_move"


def test_one_audit_starts_and_is_a_significant_event(shop):
    started = shop.post("audits/start", reason="month end")
    assert shop.post("audits/start")["id"] == started["id"]
    [event] = newest_events("audits").rows
    assert (event.actor, event.reason) == (shop.key.pk, "month end")
    assert [each["result"] for each in shop.every("audits")] == ["running"]


def test_odds_are_given_without_saving_a_game(shop, odds):
    answer = shop.client.post("/api/v1/operator/odds", {"rules": {}}, "application/json").json()
    assert 99 < answer["return_percent"] < 100
    assert shop.get("games/classic")["return_percent"] == answer["return_percent"]


def test_odd_bodies_are_refused_and_write_nothing(shop, floor):
    written = NotableEvent.objects.count()
    for path, sent in [
        *[("casino/paused", {"paused": True, "reason": r}) for r in ("", " ", "\0", "\ud800")],
        ("casino/paused", {"paused": True, "reason": "x" * 301}),
        ("players/ann/limits", {"daily_stake": 10**30}),
        ("games/new/rules", {"rules": {"min_bet": 90_000}}),
        ("games/new/rules", {"rules": {"decks": 1, "max_hands": 4}}),
        ("games/new/rules", {"rules": {"dice": 2}}),
        ("games/-/rules", {"rules": {}}),
        ("tables/new/game", {"game": "\0"}),
        ("tables/p9g9/game", {"game": "classic"}),
    ]:
        assert code(shop.put(path, seen=0, **sent)) == "bad_input", (path, sent)
    assert code(shop.put("casino/paused", seen=10**30, paused=True)) in ("stale", "bad_input")
    assert NotableEvent.objects.count() == written


def test_a_repeat_is_a_success_even_once_its_game_is_retired(shop):
    changed = shop.put("tables/classic/game", game="vegas", seen=1)
    shop.put("games/vegas/retired", retired=True, seen=1)
    assert shop.put("tables/classic/game", game="vegas", seen=1)["revision"] == changed["revision"]
    assert shop.put("tables/europeen/game", game="vegas", seen=1)["error"]["code"] == "table_closed"
