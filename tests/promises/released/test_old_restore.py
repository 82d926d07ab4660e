"""Release 0.1.0 recorded a restore, and was stopped before any table had caught up with it."""

import sqlite3
from contextlib import closing

from ledger.chain import link
from tests.promises.released import sites
from tests.promises.released.releases import FIRST
from tests.support.live import Client, StackedSite


def record_restore_as_released(database):
    with closing(sqlite3.connect(database)) as ledger, ledger:
        [(version, head)] = ledger.execute("SELECT version + 1, hash FROM tables_floor")
        [(at,)] = ledger.execute("SELECT max(at) + 1 FROM ledger_event")
        payload = '{"actor":null,"reason":"From a backup"}'
        event = ("casino", version, "site_restored", at)
        head = link(head, *event, payload.encode())
        ledger.execute(
            "INSERT INTO ledger_event (stream, version, type, at, payload, hash)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            (*event, payload, head),
        )
        ledger.execute(
            "INSERT INTO ledger_highlight (stream, version, type, at, amount)"
            " VALUES (?, ?, ?, ?, 0)",
            event,
        )
        ledger.execute(
            "UPDATE tables_floor SET version = ?, hash = ?, at = ?, void_before = ?",
            (version, head, at, at),
        )


def test_its_open_rounds_are_voided_after_the_upgrade_and_the_audit_is_clean(tmp_path):
    site = StackedSite(tmp_path)
    facts = sites.install(site, FIRST)
    record_restore_as_released(tmp_path / "data/casino.sqlite3")
    before, friend = facts["open_rounds"]["friends"], Client(site.port, facts["friends"][0])
    try:
        site.serve()
        view = friend.look(before["table"])
        assert (view["round"], view["you"]["held"]) == (before["round"] + 1, 0)
        assert friend.get(f"rounds/{view['last_round']}")["status"] == "voided"
    finally:
        site.stop()
    site.run("audit")
