"""Code that went round `ledger.store` would work until the day that an operator packed."""

import re

from tests.support.site import ROOT

DIRECT_READ = re.compile(r"\b(?:Event|Pack)\.(?:objects|_\w+_manager)\b|\bledger_(?:event|pack)\b")
ALLOWED = {
    "ledger/store.py": "It is the reader.",
    "ledger/packing.py": "It moves the rows.",
    "ledger/packs.py": "It describes a row.",
    "tables/writing/rollbacks.py": "It asks the reader about any event that is not a row.",
    "casino/management/to_postgresql.py": "It looks in the schema of any release.",
}


def test_only_the_reader_reads_the_ledgers_tables():
    direct = {
        path.relative_to(ROOT).as_posix()
        for package in ("casino", "ledger", "tables")
        for path in (ROOT / package).rglob("*.py")
        if "migrations" not in path.parts and DIRECT_READ.search(path.read_text())
    }
    assert "ledger/store.py" in direct
    assert direct - ALLOWED.keys() == set(), "Read events through ledger.store."
