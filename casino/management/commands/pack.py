from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from casino.management.base import whole_number
from casino.management.proof_command import ProofCommand, showing_progress
from casino.proof.checks.findings import printable
from casino.proof.reporting import counted
from ledger import clock
from ledger.packing import PackingReport, pack_up_to
from tables.writing.pacing import giving_way

MOST_DAYS = 36_500


class Command(ProofCommand):
    help = "Compresses old events, which then read as before. Safe while the site runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--older-than",
            type=whole_number(0, MOST_DAYS),
            required=True,
            metavar="DAYS",
            help="leave the events of this many days as they are; 0 packs all that it can",
        )

    def handle(self, *args: Any, older_than: int, verbosity: int, **options: Any) -> None:
        # With 0 days there is no limit at all, because an event can be dated ahead of the clock.
        moment = clock.now() - older_than * clock.DAY if older_than else clock.NEVER
        with showing_progress("Packing", quiet=not verbosity) as on_progress:
            report = pack_up_to(moment, giving_way, on_progress)
        self.conclude(_lines(report), failed=bool(report.faults))


def _lines(report: PackingReport) -> Iterator[str]:
    for stream, fault in report.faults.items():
        yield printable(f"FAULT {stream}: {fault} The rest is left unpacked. Run `casino audit`.")
    if report.packs:
        events, packs = counted(report.events, "event"), counted(report.packs, "pack")
        yield f"Packed {events} into {packs} of {counted(report.bytes, 'byte')} in all."
    else:
        yield "Nothing was packed."
