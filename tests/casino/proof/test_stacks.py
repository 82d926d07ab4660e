"""Each room's book balances by itself, and no chip crosses from one book to another."""

import pytest

from ledger import clock, packing
from ledger.models import Event, Pack, Stack
from ledger.wallets import events as e
from ledger.wallets.stream import StackStream, WalletStream
from tables.rooms import hosting
from tables.writing.unit import unit_of_work
from tests.support.room_table import RoomTable


@pytest.fixture
def table(db):
    """It has played a round with the cards as they came, and has a bet down for the next."""
    table = RoomTable()
    play(table)
    table.ann.bet()
    return table


def play(table):
    table.deal()
    table.stand()


def forge(book, member, event):
    with unit_of_work() as work:
        [stack] = work.take(StackStream, [(book, member.id)]).values()
        stack.pay(event, clock.now())


def changed(table, cents):
    return e.StackChanged(amount=cents, table=table.id, round=1, event=2)


def test_honest_play_passes_every_check(table, every_check, casino):
    play(table)
    hosting.remove(table.room, table.ann.id, table.bob.id)
    table.ann.bet()
    assert casino("checkpoint").status == 0
    assert table.stack_stream(table.ann) in casino("export", "--checkpoints").out
    packing.pack_up_to(clock.now())
    assert Pack.objects.filter(stream=table.stack_stream(table.ann)).exists()
    for ran in every_check():
        assert ran.status == 0, ran.out


def test_a_stack_from_nowhere_is_a_fault(table, every_check):
    forge("nowhere", table.ann, changed(table, 5000))
    for ran in every_check():
        assert ran.names("room nowhere have 50 chips more"), ran.out
        assert ran.names(f"stack:nowhere:{table.ann.id}, version 1", "does not call for")


def test_the_cashier_may_not_fill_a_stack(table, every_check):
    forge(table.room, table.ann, e.ChipsIssued(amount=5000, why="top_up"))
    for ran in every_check():
        assert ran.names(table.stack_stream(table.ann), "Only a room's tables"), ran.out
        assert ran.names(f"room {table.room} have 50 chips more")


def test_a_chip_that_crosses_to_the_house_is_a_fault_in_both_books(table, every_check):
    forge(table.room, table.ann, changed(table, -5000))
    with unit_of_work() as work:
        wallet = work.lock(WalletStream, table.ann.id)
        wallet.pay(changed(table, 5000), clock.now())
    for ran in every_check():
        assert ran.names(f"room {table.room} have 50 chips less"), ran.out
        assert ran.names("The books are off by 50 chips")


def test_a_payment_in_the_wrong_room_is_a_fault(table, owner, both):
    """The chips of all the rooms together still add up."""
    right, wrong = table.stack_stream(table.ann), f"stack:other:{table.ann.id}"
    Event.objects.filter(stream=right).update(stream=wrong)
    Stack.objects.filter(player=table.ann.id).update(id=f"other:{table.ann.id}", book="other")
    owner.rehash(wrong)
    for ran in both():
        assert ran.names(f"{right} has no stack_changed"), ran.out
        assert ran.names("room other hold 10 chips more")
        assert ran.names(f"room {table.room} hold 10 chips less")


def test_a_rebuild_mends_the_stacks(table, casino):
    rows = list(Stack.objects.order_by("id").values())
    Stack.objects.filter(player=table.ann.id).update(balance=1)
    Stack.objects.filter(player=table.bob.id).delete()
    assert len(casino("audit").faults) == 2
    assert [casino(command).status for command in ("rebuild", "audit")] == [0, 0]
    assert list(Stack.objects.order_by("id").values()) == rows
