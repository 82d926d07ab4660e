from argparse import SUPPRESS, ArgumentParser
from typing import Any

from casino.management.base import unusable
from casino.management.proof_command import (
    ProofCommand,
    add_checking_arguments,
    kept_in,
    showing_progress,
)
from casino.proof import runs
from casino.proof.models import AuditRun
from casino.proof.reporting import report_lines
from casino.proof.spreading.assisting import assist


class Command(ProofCommand):
    help = "Checks every chain, round, payment and projection. Safe while the site runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_checking_arguments(parser)
        parser.add_argument(
            "--new",
            action="store_true",
            help="check only what was written since the last clean audit",
        )
        parser.add_argument(
            "--slice",
            action="store_true",
            help="as --new, and also the next slice of the old, as the nightly audit does",
        )
        # A worker passes the id of the AuditRun that it has already created.
        parser.add_argument("--run", type=int, help=SUPPRESS)
        # To help with an audit that another process leads, a worker passes that audit's queue.
        parser.add_argument("--assist", help=SUPPRESS)

    def handle(self, *args: Any, run: int | None, verbosity: int, **options: Any) -> None:
        if options["assist"]:
            assist(options["assist"])
            return
        kept = kept_in(options)
        audit_run = (
            runs.running().filter(pk=run).first()
            if run
            else runs.register(AuditRun.Origin.COMMAND, kind=_kind(options))
        )
        if audit_run is None:
            raise unusable(f"Audit {run} is not waiting to be run.")
        with showing_progress("Auditing", quiet=bool(run) or not verbosity) as on_progress:
            findings = runs.perform(audit_run, kept, on_progress)
        randomness, names = options["randomness"], audit_run.names_of_voiders
        lines = report_lines(findings, audit_run.summary, randomness=randomness, names=names)
        self.conclude(lines, failed=bool(findings.fault_count))


def _kind(options: dict[str, Any]) -> str:
    if options["slice"]:
        return AuditRun.Kind.ROLLING
    return AuditRun.Kind.NEW if options["new"] else AuditRun.Kind.COMPLETE
