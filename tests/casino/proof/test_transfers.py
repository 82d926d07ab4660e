import pytest

from ledger import clock
from ledger.models import Transfer
from ledger.wallets.events import ChipsTransferred
from ledger.wallets.stream import WalletStream
from tables.writing import protection, transfers
from tables.writing.players import enrol
from tables.writing.unit import unit_of_work


@pytest.fixture
def made(db):
    return transfers.transfer(enrol("outside", cents=0).pk, 5000, "first", actor=99)


def forge(player, reference):
    with unit_of_work() as work:
        wallet = work.lock(WalletStream, player)
        wallet.pay(ChipsTransferred(amount=5000, actor=99, reference=reference), clock.now())


def test_transfers_have_their_own_line(made, casino, both):
    assert casino("audit").status == 0
    transfers.transfer(made.player, -1250, "second", actor=99)
    for ran in (casino("audit", "--new"), *both()):
        assert ran.status == 0, ran.out
        assert "Transfers have moved 50 chips in, and 12.50 chips out." in ran.out


@pytest.mark.parametrize("in_another_wallet", [False, True])
def test_a_doubled_transfer_is_a_fault(made, casino, both, in_another_wallet):
    assert casino("audit").status == 0
    forge(enrol("outside", cents=0).pk if in_another_wallet else made.player, made.event.reference)
    since_the_mark = casino("audit", "--new")
    assert "Taken on trust" in since_the_mark.out
    for ran in (since_the_mark, *both()):
        assert ran.names("[transfer]", made.event.reference, "also made in wallet:"), ran.out
        assert len(ran.faults) == 1


def test_a_transfer_in_during_a_break_is_a_fault(made, both):
    protection.take_break(made.player, clock.HOUR)
    transfers.transfer(made.player, -5000, "out", actor=99)
    forge(made.player, "0" * 32)
    for ran in both():
        assert ran.names("version 5", "A transfer of 50 chips", "during a break")
        assert len(ran.faults) == 1


def test_a_rebuild_restores_what_makes_a_repeat_safe(made, casino):
    Transfer.objects.all().delete()
    Transfer.objects.create(player_id=made.player, version=7, reference="stray")
    assert casino("audit").names("ledger_transfer", "is missing")
    assert [casino(command).status for command in ("rebuild", "audit")] == [0, 0]
    assert transfers.transfer(made.player, 5000, "first", actor=99) == made
