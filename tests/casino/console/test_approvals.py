"""Two people for a large adjustment."""

import json

import pytest

from casino.accounts.access import closing
from casino.console import adjusting
from casino.console.models import AdjustmentRequest
from casino.proof.audit import audit
from ledger.models import Event
from ledger.refusals import RefusedError
from ledger.wallets.events import BalanceAdjusted
from ledger.wallets.stream import WalletStream
from tables.writing.unit import unit_of_work
from tests.casino.console.pages import address, text
from tests.casino.console.test_actions import do, latest, refusal
from tests.support.gambler import Gambler


@pytest.fixture
def cleo(member):
    return member("Cashier", name="cleo")


@pytest.fixture
def cashier(cleo, console_client):
    return console_client(cleo)


def ask(client, player, amount="10000.01", **form):
    do(client, "adjust", player, amount=amount, **form)
    return AdjustmentRequest.objects.get(player_id=player, state="waiting").pk


def test_a_large_adjustment_waits_is_paid_once_and_names_both(
    console, boss, cashier, cleo, ann, play
):
    round = play(ann, "push")
    request = ask(cashier, ann.id, round=round)
    assert ann.wallet_state.balance == 100_000
    for page in (address("index"), address("player", ann.id)):
        assert "cleo asks for +10,000.01 chips for ann" in text(console.get(page))
    assert "or refused first" in refusal(console, "adjust", ann.id, amount="1")
    assert "approve their own request" in refusal(cashier, "approve", request)
    do(console, "approve", request)
    assert "boss has already approved" in refusal(console, "approve", request)
    assert "boss has already approved" in refusal(cashier, "refuse", request)
    assert ann.wallet_state.balance == 1_100_001
    event = json.loads(Event.objects.get(type="balance_adjusted").payload)
    assert (event["actor"], event["approver"]) == (cleo.pk, boss.pk)
    for page in [("significant",), ("player-statement", ann.id), ("round", round)]:
        assert "approved by boss" in text(console.get(address(*page))), page


@pytest.mark.sqlite_only
def test_no_approval_is_promised_that_no_one_can_give(console, member, ann):
    assert "made at once" in text(console.get(address("adjust", ann.id)))
    cleo = member("Cashier")
    assert "must approve" in text(console.get(address("adjust", ann.id)))
    assert "made at once" in text(console.get(address("adjust", cleo.pk)))
    ask(console, ann.id)
    assert "No one is left" not in text(console.get(address("index")))
    cleo.groups.clear()
    assert "No one is left" in text(console.get(address("index")))


def test_splitting_by_sign_player_or_member_does_not_evade_it(console, cashier, ann, wait):
    bob, cid = Gambler(), Gambler()
    do(cashier, "adjust", ann.id, amount="5000")
    do(cashier, "adjust", ann.id, amount="-5000")
    assert not AdjustmentRequest.objects.exists()
    ask(cashier, bob.id, "0.01")
    ask(console, ann.id, "0.01")
    wait(24 * 3600)
    do(cashier, "adjust", cid.id, amount="10000")
    assert cid.wallet_state.balance == 1_100_000


def test_a_refusal_moves_nothing_and_is_significant(console, cashier, ann):
    request = ask(cashier, ann.id)
    do(console, "refuse", request)
    assert latest(console).startswith(f"Adjustment refused ann Request {request}: +10,000.01")
    assert "already refused" in refusal(console, "approve", request)
    assert ann.wallet_state.balance == 100_000


@pytest.mark.sqlite_only
def test_one_member_is_enough_where_no_other_may_approve(console, member, cleo, settings):
    settings.APPROVAL_CHIPS = 5
    member("Auditor")
    gone = member("Cashier")
    gone.is_active = False
    gone.save()
    do(console, "adjust", cleo.pk, amount="6")
    assert latest(console).startswith("Balance adjusted cleo")
    member("Cashier")
    ask(console, cleo.pk, "1")


def test_an_approval_checks_the_people_and_the_balance_again(
    console, cashier, cleo, member, ann, settings
):
    settings.APPROVAL_CHIPS = 5
    member("Cashier")
    own = ask(console, cleo.pk)
    for decision in ("approve", "refuse"):
        assert "their own wallet" in refusal(cashier, decision, own)
    request = ask(cashier, ann.id, "-1000")
    ann.bet()
    assert "below zero" in refusal(console, "approve", request)
    cleo.groups.clear()
    assert "may no longer adjust" in refusal(console, "approve", request)


def test_the_audit_finds_an_adjustment_that_its_requester_approved(ann, boss):
    with unit_of_work() as work:
        wallet = work.lock(WalletStream, ann.id)
        event = BalanceAdjusted(amount=1, actor=boss.pk, reason="", round=None, approver=boss.pk)
        wallet.pay(event, wallet.at)
    [fault] = audit(None, lambda *_: None).faults
    assert "approved by its own requester" in fault.message


def test_a_closed_account_is_paid_nothing_but_chips_can_be_taken_out(ann, member):
    asker, approver = member("Cashier"), member("Cashier")
    request = adjusting.adjust_or_ask(ann.id, 10**8, asker.pk, "A prize", None)
    closing.close(ann.player)
    with pytest.raises(RefusedError, match="closed"):
        adjusting.decide(request.pk, approver, "Checked", approved=True)
    adjusting.decide(request.pk, approver, "It is closed", approved=False)
    for cents in (100, 10**8):
        with pytest.raises(RefusedError, match="closed"):
            adjusting.adjust_or_ask(ann.id, cents, asker.pk, "A prize", None)
    assert adjusting.adjust_or_ask(ann.id, -100, asker.pk, "A fine", None).balance == 99_900
