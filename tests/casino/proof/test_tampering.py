"""Each forgery is caught and located, in the database and in its export."""

import json

import pytest
from django.db import connection, transaction
from django.db.models import F

from casino.proof.round_check import check_round
from ledger.models import Event, Wallet
from tables import models
from tables.wording.amounts import chips
from tables.writing import operating
from tests.casino.proof.everything import deal_until_a_decision


def other_suit(event):
    """The subtlest change: no total and no outcome differs."""
    card = json.loads(event.payload)["card"]
    return card[0] + ("H" if card[1] == "S" else "S")


def test_honest_books_pass(played, both):
    for ran in both():
        assert ran.status == 0
        assert f"OK: {Event.objects.count()} events" in ran.out
        assert "3 rounds dealt again" in ran.out


def test_a_changed_card_breaks_the_chain_and_the_proof(played, owner, both):
    event = played.event("card_dealt")
    owner.edit(event, card=other_suit(event))
    for ran in both():
        assert ran.names("[chain]", played.place(event))
        assert ran.names("[proof]", played.place(event), json.loads(event.payload)["card"])
        assert len(ran.faults) == 2


@pytest.mark.sqlite_only
@pytest.mark.parametrize("kind", ["card_dealt", "dealer_drew", "hole_turned"])
def test_a_changed_card_is_caught_with_every_hash_recomputed(played, owner, both, kind):
    event = played.event(kind)
    owner.edit(event, card=other_suit(event))
    owner.rehash(played.stream)
    for ran in both():
        assert ran.names("[proof]", played.place(event))
        assert not ran.names("[chain]")


def test_a_changed_payout_is_caught_by_the_game_the_wallet_and_the_sum(played, owner, both):
    event = played.event("hand_settled")
    owner.edit(event, paid=7777)
    owner.rehash(played.stream)
    for ran in both():
        assert ran.names("[play]", played.place(event), "paid 77.77 chips")
        assert ran.names("[payment]", played.place(event), f"{played.wallet} has no", "77.77 chips")
        assert ran.names("[chips]", "The books are off by")


def test_a_payout_changed_only_in_the_wallet_is_traced_to_its_round(played, owner, both):
    event = played.event("stake_settled")
    owner.edit(event, amount=7777)
    owner.rehash(played.wallet)
    for ran in both():
        place = played.place(played.event("hand_settled"))
        assert ran.names(
            "[payment]", place, f"{played.wallet}, version {event.version}", "77.77 chips"
        )
        assert len([fault for fault in ran.faults if fault.startswith("[balance]")]) == 1


def test_wrong_payments_that_cancel_out_are_caught(played, owner, both):
    first, second = played.event("stake_settled", 1), played.event("stake_settled", 2)
    for event, change in ((first, 100), (second, -100)):
        owner.edit(event, amount=json.loads(event.payload)["amount"] + change)
    owner.rehash(played.wallet)
    for ran in both():
        assert ran.names("[payment]", f"round {played.table}-1")
        assert ran.names("[payment]", f"round {played.table}-2")
        assert not ran.names("[chips]")


def test_a_removed_event_is_located(played, owner, both):
    event = played.event("dealer_drew")
    owner.remove(played.stream, event.version, event.version)
    for ran in both():
        assert ran.names("[chain]", played.place(event), "missing")


def test_a_removed_round_is_located(played, owner, both):
    round, opening = played.round(2), played.event("round_opened")
    owner.remove(played.stream, round.first_version, round.last_version)
    for ran in both():
        gap = f"Versions {round.first_version} to {round.last_version} are missing"
        assert ran.names("[chain]", played.place(opening), gap)
        assert ran.names("[payment]", f"round {played.table}-2", played.wallet)


def test_a_round_removed_with_every_hash_recomputed_leaves_a_shoe_that_does_not_follow(
    played, owner, both
):
    round, opening = played.round(2), played.event("round_opened")
    owner.remove(played.stream, round.first_version, round.last_version)
    owner.rehash(played.stream)
    for ran in both():
        assert ran.names("[proof]", played.place(opening), "shoe does not follow")


def test_a_cut_off_tail_is_caught_by_its_head_row_and_by_the_wallet(played, owner, both):
    bet = played.event("bet_placed", 3)
    owner.remove(played.stream, bet.version)
    audit, verify = both()
    assert audit.names("[chain]", played.place(bet, 3), "cut off")
    assert verify.names("[payment]", played.place(bet, 3), played.wallet)


@pytest.mark.sqlite_only
def test_a_tail_cut_off_with_every_trace_is_caught_by_a_kept_checkpoint(
    played, owner, both, keep, casino
):
    kept = keep()
    bet = played.event("bet_placed", 3)
    owner.remove(played.wallet, played.event("stake_held", 3).version)
    owner.remove(played.stream, bet.version)
    owner.run("DELETE FROM proof_checkpoint")
    casino("rebuild", "--accept-loss", played.stream, "--accept-loss", played.wallet)
    assert [ran.status for ran in both()] == [0, 0]
    for ran in both(*kept):
        assert ran.names("[checkpoint]", played.place(bet, 3), "cut off", "restored from a backup")


@pytest.mark.sqlite_only
def test_a_history_rewritten_so_that_it_plays_out_is_caught_between_two_checkpoints(
    played, owner, both, keep, casino
):
    earlier = keep()
    signed_before = played.view["version"]
    played.play_round()
    kept = keep()
    bet = played.event("bet_placed", 4)
    owner.edit(bet, command=json.loads(bet.payload)["command"] | {"id": "forged"})
    owner.rehash(played.stream)
    assert casino("rebuild").status == 0
    for ran in both():
        between = f"from version {signed_before + 1} to {played.view['version']}"
        assert ran.names("[checkpoint]", played.stream, "checkpoint 2", between)

    owner.run("DELETE FROM proof_checkpoint WHERE number = 2")
    assert casino("checkpoint").status == 0  # This owner has the signing key as well.
    assert [ran.status for ran in both(*earlier)] == [0, 0]
    for ran in both(*kept):
        assert ran.names("[checkpoint]", played.stream, "rewritten", between)


def test_a_stream_removed_whole_is_caught_by_a_checkpoint(played, owner, both, keep):
    kept = keep()
    owner.remove("table:classic", 1)
    models.Table.objects.filter(id="classic").delete()
    for ran in both(*kept):
        assert ran.names("[checkpoint] table:classic, version 1", "gone")


def test_an_edited_balance_is_located(played, owner, casino):
    balance = played.wallet_state.balance
    Wallet.objects.filter(pk=played.id).update(balance=F("balance") + 5)
    ran = casino("audit")
    told = f"balance {chips(balance + 5)} chips where the events give {chips(balance)} chips"
    assert ran.names(
        "[projection]", f"{played.wallet}, version {played.wallet_state.version}", told
    )
    assert len(ran.faults) == 1


def test_an_edited_balance_is_still_caught_once_play_has_carried_it_into_events(
    played, owner, both
):
    Wallet.objects.filter(pk=played.id).update(balance=F("balance") + 5)
    played.play_round()
    for ran in both():
        assert ran.names(
            f"[balance] {played.wallet}, version {played.event('stake_held', 4).version}"
        )


def test_a_seed_that_is_not_the_committed_one_is_located(played, owner, both):
    event = played.event("round_settled")
    owner.edit(event, seed="ab" * 32)
    owner.rehash(played.stream)
    for ran in both():
        assert ran.names("[proof]", played.place(event), "committed")


def test_a_void_may_not_withhold_its_seed_while_the_key_is_in_use(played, owner, both):
    operating.void_round(played.table, 4, None, "A dispute")
    event = played.event("round_voided", 4)
    owner.edit(event, seed=None)
    owner.rehash(played.stream)
    for ran in both():
        assert ran.names("[proof]", played.place(event, 4), "withheld")


def test_a_value_of_the_wrong_type_is_a_named_fault_or_a_clear_error(played, owner, both, casino):
    """SQLite stores anything in any column; PostgreSQL refuses."""
    event, round = played.event("round_opened"), played.round(2)
    changes = ["at = 'noon'", "version = 'x'", "payload = x'7b7d'", "hash = 5", "type = x'00'"]
    changes = [*changes, "payload = CAST(x'ff' AS TEXT)"] if connection.vendor == "sqlite" else []
    for change in [*changes, "at = -9223372036854775807 - 1"]:
        with transaction.atomic():
            place = f"stream = '{event.stream}' AND version = {event.version}"
            owner.run(f"UPDATE ledger_event SET {change} WHERE {place}")
            if "x'ff'" in change:
                assert "UTF-8" in casino("audit").error
            else:
                for ran in (*both(), casino("rebuild")):
                    assert ran.names(f"{event.stream}, version {event.version}"), change
                assert check_round(round).chain.ok is False
            transaction.set_rollback(True)


def test_rules_that_the_game_never_had_are_located(played, owner, both):
    event = Event.objects.get(stream="game:classic")
    owner.edit(event, rules=json.loads(event.payload)["rules"] | {"blackjack_pays": "6:5"})
    owner.rehash("game:classic")
    for ran in both():
        assert ran.names("[rules] table:", "game:classic, version 1")


def test_a_round_of_an_unknown_engine_says_so(played, owner, both):
    event = played.event("round_opened")
    owner.edit(event, engine=2)
    owner.rehash(played.stream)
    for ran in both():
        assert ran.names(played.place(event), "engine version 2", "later release")


@pytest.mark.parametrize(
    ("kind", "columns"),
    [
        ("card_dealt", {"payload": "{"}),
        ("card_dealt", {"payload": '{"spot":9,"card":"\\u001b[2J","total":1}'}),
        ("card_dealt", {"payload": '{"extra":' + "[" * 5000}),
        ("card_dealt", {"type": "card_palmed"}),
        ("card_dealt", {"at": 2**63 - 1}),
        ("card_dealt", {"version": -1}),
        ("card_dealt", {"version": 2**31 - 1}),
        ("card_dealt", {"hash": b""}),
        ("card_dealt", {"stream": "nowhere"}),
        ("stake_held", {"stream": "wallet:x"}),
    ],
)
def test_a_damaged_row_is_a_named_fault(played, owner, both, casino, kind, columns):
    event = played.event(kind)
    owner.set(event, **columns)
    for ran in (*both(), casino("rebuild")):
        assert ran.names(f"{event.stream}, version {event.version}")
        assert "\x1b" not in ran.out


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("round_opened", {"shoe": [10**15] * 52}),
        ("round_opened", {"shoe": []}),
        ("round_opened", {"round": 10**30}),
        ("round_settled", {"seed": "not hex"}),
        ("bet_placed", {"command": {"type": "hit"}}),
        ("bet_placed", {"command": None}),
        ("hand_settled", {"paid": 10**30}),
        ("stake_held", {"amount": 10**30}),
    ],
)
def test_absurd_values_under_good_hashes_are_named_faults(
    played, owner, both, casino, kind, changes
):
    event = played.event(kind)
    owner.edit(event, **changes)
    owner.rehash(event.stream)
    for ran in both():
        assert ran.names(f"{event.stream}, version {event.version}")
    assert casino("rebuild").status in (0, 1)
    assert casino("audit").names(f"{event.stream}, version {event.version}")


def test_a_round_in_play_is_checked_as_far_as_it_can_be_and_gives_nothing_away(
    played, owner, both, casino, wait
):
    deal_until_a_decision(played, wait)
    number = played.view["round"]
    outputs = [casino("export").out]
    for ran in both():
        assert ran.status == 0
        assert f"still in play, whose seeds are not yet public: {played.table}-{number}." in ran.out
        outputs.append(ran.out)
    card = Event.objects.filter(stream=played.stream, type="card_dealt").order_by("-version")[0]
    owner.edit(card, total=30)
    owner.rehash(played.stream)
    for ran in both():
        assert ran.names(played.place(card, number), "total 30")
        outputs.append(ran.out)
    operating.void_round(played.table, number, None, "To learn the seed")
    seed = json.loads(played.event("round_voided", number).payload)["seed"]
    assert not any(seed in output for output in outputs)
