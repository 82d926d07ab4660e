import io
import json
import re
from typing import NamedTuple

import pytest
from django.core.management import CommandError, call_command

from casino.proof import parallel, verify
from casino.proof.checks import fold
from casino.proof.database import plan
from ledger.models import Event
from tables import models
from tests.casino.proof.owner import Owner
from tests.support.gambler import Gambler


class Ran(NamedTuple):
    status: int
    out: str
    error: str = ""

    @property
    def faults(self):
        return re.findall(r"^FAULT (.*)", self.out, re.MULTILINE)

    def names(self, *parts):
        """Whether it failed, with one fault that says all of these things."""
        return self.status == 1 and any(all(p in fault for p in parts) for fault in self.faults)


@pytest.fixture
def casino(ready_database):
    """Runs a command in this process."""

    def run(*arguments):
        out = io.StringIO()
        try:
            call_command(*map(str, arguments), stdout=out, verbosity=0)
        except CommandError as error:
            return Ran(error.returncode, out.getvalue(), str(error))
        return Ran(0, out.getvalue())

    return run


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes or JSON to a new file."""

    def write(content):
        path = tmp_path / f"file{len(list(tmp_path.iterdir()))}"
        text = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def both(casino, save):
    """The audit of the database, and the verification of its export."""
    return lambda *options: (
        casino("audit", *options),
        casino("verify", save(casino("export").out), *options),
    )


@pytest.fixture
def every_check(casino, both):
    """Leaves a mark now. Later it gives the audit from that mark, a complete one, and verify."""

    def run():
        since_the_mark = casino("audit", "--new")
        assert "Taken on trust" in since_the_mark.out
        return since_the_mark, *both()

    assert casino("audit").status == 0
    return run


@pytest.fixture
def keep(casino, save):
    """Signs a checkpoint, and returns the options that hold a ledger to it alone."""

    def take_away():
        assert casino("checkpoint").status == 0
        newest = casino("export", "--checkpoints").out.splitlines()[-1]
        key = casino("export", "--public-key").out
        return "--checkpoint", save(newest), "--public-key", save(key)

    return take_away


@pytest.fixture
def owner(db):
    return Owner()


class Played(Gambler):
    """Has played three rounds, with the cards as they came."""

    def __init__(self):
        super().__init__()
        self.stream, self.wallet = f"table:{self.table}", f"wallet:{self.id}"
        for _ in range(3):
            self.play_round(1000)

    def round(self, number):
        return models.Round.objects.get(table=self.table, number=number)

    def event(self, kind, number=2):
        """The round's first event of a type, at the table or in the wallet."""
        round, events = self.round(number), Event.objects.filter(type=kind).order_by("version")
        if kind.startswith("stake_"):
            return events.filter(stream=self.wallet, payload__contains=f'"round":{number},')[0]
        return events.filter(stream=self.stream, version__gte=round.first_version)[0]

    def place(self, event, number=2):
        return f"{event.stream}, version {event.version}, round {self.table}-{number}:"


@pytest.fixture
def played(db):
    return Played()


@pytest.fixture
def audit_window(monkeypatch):
    """`audit_window(11)` makes an audit work through a stream eleven events at a time."""

    def narrow(events):
        for module in (fold, plan):
            monkeypatch.setattr(module, "WINDOW", events)

    return narrow


@pytest.fixture
def verify_in_parts(monkeypatch):
    """`casino verify` cuts an export into parts of `size` bytes, and shares them out."""

    def cut(size, processes=1):
        monkeypatch.setattr(verify, "PART_BYTES", size)
        monkeypatch.setattr(parallel, "process_count", lambda events: processes)

    return cut
