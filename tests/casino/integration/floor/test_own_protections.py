"""Staff and a key each have their own suspension and limits, and the strictest applies."""

import pytest
from django.core.management import call_command

from casino.integration import players
from casino.restoring.earlier_releases import give_keys_their_protections
from ledger import clock
from ledger.wallets.stream import read_wallet_state
from tables.reading import reasons
from tables.wording import stops
from tables.writing import protection
from tests.casino.console.pages import address, send

NONE = {"daily_stake": None, "daily_loss": None}


@pytest.fixture
def ann(db):
    return players.make("ann").pk


def change(shop, what, **sent):
    seen = shop.get("players/ann/protection")["revision"]
    return shop.put(f"players/ann/{what}", seen=seen, **sent)


def reason_shown(player):
    wallet, now = read_wallet_state(player), clock.now()
    return reasons.of_stop(wallet, stops.of_stake(wallet, 100, now), now)


def test_neither_side_lifts_the_others_suspension(shop, ann, console_client):
    console = console_client()
    send(console, address("suspend", ann), reason="By staff")
    assert change(shop, "suspended", suspended=False)["suspended_by"] == ["staff"]
    both = change(shop, "suspended", suspended=True, reason="By the shop")
    assert both["suspended_by"] == ["staff", "key"]
    assert change(shop, "suspended", suspended=False, reason="Over")["suspended"]
    assert "By staff" in reason_shown(ann)[0]

    change(shop, "suspended", suspended=True, reason="Again")
    lifted = send(console, address("reinstate", ann), reason="Cleared")
    assert "still suspended by an API key" in console.get(lifted.url).text
    assert shop.get("players/ann")["suspended_by"] == ["key"]
    assert "Again" in reason_shown(ann)[0]
    assert not change(shop, "suspended", suspended=False)["suspended"]
    told = [item["data"] for item in shop.get("feed")["results"]]
    assert [(each["by"], each["suspended"]) for each in told] == [
        ("staff", True), ("key", True), ("key", True), ("key", True), ("staff", True),
        ("key", False),
    ]  # fmt: skip


def test_neither_side_overwrites_the_others_limit(shop, ann, wait, console_client):
    send(console_client(), address("limits", ann), daily_loss="20", reason="By staff")
    shown = change(shop, "limits", daily_loss=5000, daily_stake=700)
    assert shown["set_by_staff"] == {"daily_stake": None, "daily_loss": 2000}
    assert shown["set_by_operator"] == {"daily_stake": 700, "daily_loss": 5000}
    pending = change(shop, "limits", **NONE)["in_force"]["pending"]
    assert {(each["setter"], each["by"]) for each in pending} == {("operator", "key")}
    wait(49 * 3600)
    in_force = shop.get("players/ann/protection")["in_force"]
    assert (in_force["daily_stake"], in_force["daily_loss"]) == (None, 2000)
    call_command("audit", verbosity=0)


def test_what_was_set_while_both_shared_one_side_goes_to_whoever_set_it_last(shop, ann):
    protection.set_limits(ann, {"daily_loss": 900, "daily_stake": 900}, "operator", shop.key.pk)
    protection.set_limits(ann, {"daily_stake": 500}, "operator", None)
    protection.set_suspended(ann, True, shop.key.pk, "By the shop")
    for _ in range(2):
        give_keys_their_protections()
    shown = shop.get("players/ann/protection")
    assert shown["set_by_operator"] == NONE | {"daily_loss": 900}
    assert shown["set_by_staff"] == NONE | {"daily_stake": 500}
    assert shown["suspended_by"] == ["key"]
    assert not change(shop, "suspended", suspended=False)["suspended"]
    call_command("audit", verbosity=0)
