"""Holds back the parts of an audit, so that a test can kill a worker that has taken some."""

import os
import secrets

from casino.proof.database.auditing import audit_part
from tests.support.services import until


def audit_when_let(gate, context, part):
    machine = os.environ["MACHINE"]
    (gate / f"holding-{machine}").touch()
    until((gate / "open").exists)
    if machine == "leader":  # Otherwise it might finish alone before a worker hands anything in.
        until(lambda: len(list(gate.glob("done-*"))) > os.cpu_count())
    audited = audit_part(context, part)
    (gate / f"done-{secrets.token_hex(8)}").touch()
    return audited
