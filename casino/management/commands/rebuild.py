from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from casino.management.proof_command import ProofCommand, showing_progress
from casino.management.recording import add_reason, record
from casino.proof.rebuild import RebuildReport, rebuild
from casino.proof.reporting import counted, fault_lines, verdict


class Command(ProofCommand):
    help = "Rebuilds every projection from the events. Safe while the site runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--accept-loss",
            action="append",
            default=[],
            metavar="STREAM",
            help="rebuild this stream although its tail has been cut off",
        )
        add_reason(parser)

    def handle(self, *args: Any, accept_loss: list[str], verbosity: int, **options: Any) -> None:
        record(" --accept-loss ".join(["rebuild", *accept_loss]), options["reason"])
        with showing_progress("Rebuilding", quiet=not verbosity) as on_progress:
            rebuilt = rebuild([stream.strip().lower() for stream in accept_loss], on_progress)
        self.conclude(_lines(rebuilt), failed=bool(rebuilt.findings.fault_count))


def _lines(rebuilt: RebuildReport) -> Iterator[str]:
    findings = rebuilt.findings
    yield from fault_lines(rebuilt.corrections, "Repaired")
    for table, count in sorted(rebuilt.added.items()):
        yield f"Added {counted(count, 'missing row')} to {table}."
    yield from fault_lines(findings)
    if findings.fault_count:
        yield (
            "Those streams were not rebuilt. Restore a backup; or, if only a tail is lost and "
            "cannot be had again, pass --accept-loss STREAM."
        )
    repaired = counted(rebuilt.corrections.fault_count + rebuilt.added.total(), "row")
    events, streams = counted(findings.events, "event"), counted(findings.streams, "stream")
    yield verdict(findings, f"{events} in {streams}, with {repaired} rebuilt")
