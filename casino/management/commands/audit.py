from argparse import ArgumentParser
from typing import Any

from casino.management.proof_command import (
    ProofCommand,
    add_checking_arguments,
    kept_in,
    showing_progress,
)
from casino.proof import runs
from casino.proof.models import AuditRun
from casino.proof.reporting import report_lines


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

    def handle(self, *args: Any, verbosity: int, **options: Any) -> None:
        kept = kept_in(options)
        audit_run = runs.register(AuditRun.Origin.COMMAND, kind=_kind(options))
        assert audit_run, "Only a background audit has to wait for another."
        with showing_progress("Auditing", quiet=not verbosity) as on_progress:
            findings = runs.perform(audit_run, kept, on_progress)
        randomness, names = options["randomness"], audit_run.names_of_voiders
        lines = report_lines(findings, audit_run.summary, randomness=randomness, names=names)
        self.conclude(lines, failed=bool(findings.fault_count))


def _kind(options: dict[str, Any]) -> str:
    if options["slice"]:
        return AuditRun.Kind.ROLLING
    return AuditRun.Kind.NEW if options["new"] else AuditRun.Kind.COMPLETE
