"""An event that went round the unit of work would have no note, no feed item and no journal line.

`test_one_reader.py` keeps code from naming the ledger's tables, which rules out the ORM and SQL.
"""

import re

import pytest

from ledger import clock, sql
from ledger.wallets.events import BreakTaken
from ledger.wallets.stream import WalletStream
from tests.support.site import ROOT

ONLY_IN = {
    r"\bwith_events=": "ledger/work.py",
    r"\bWork\(": "tables/writing/unit.py",
    r"\[Event\]\.(append|extend)|\[Event\] \+?=": "ledger/stream.py",
}


def test_events_that_were_appended_outside_a_unit_of_work_are_not_written(db):
    wallet = WalletStream.blank(1, writes := sql.Writes())
    wallet.append(BreakTaken(clock.NEVER), clock.now())
    with pytest.raises(RuntimeError, match="unit of work"):
        writes.flush()


@pytest.mark.parametrize(("code", "home"), ONLY_IN.items())
def test_only_the_unit_of_work_uses_its_parts(code, home):
    users = [
        path.relative_to(ROOT).as_posix()
        for package in ("casino", "ledger", "tables")
        for path in (ROOT / package).rglob("*.py")
        if re.search(code, path.read_text())
    ]
    assert users == [home]
