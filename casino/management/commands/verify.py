import shutil
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from casino.management.base import unusable
from casino.management.proof_command import (
    ProofCommand,
    add_checkpoint_arguments,
    kept_checkpoints_in,
    showing_progress,
)
from casino.proof import verify
from casino.proof.checks.findings import printable
from casino.proof.checks.records import check_record
from casino.proof.reporting import counted, ledger_verdict, report_lines, verdict
from tables.blackjack.state import round_id


class Command(ProofCommand):
    help = "Checks a round record or an export, and says what it could not prove."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a path, or - for standard input")
        add_checkpoint_arguments(parser)

    def handle(self, *args: Any, file: str, verbosity: int, **options: Any) -> None:
        kept = kept_checkpoints_in(options)
        with _on_disk(file) as path:
            if verify.is_export(path):
                with showing_progress("Verifying", quiet=not verbosity) as on_progress:
                    findings = verify.verify_export(path, kept, on_progress)
                last_line = ledger_verdict(findings)
            else:
                record = verify.record_in(path)
                if kept:
                    raise unusable("A round record has no hashes. Hold an export to a checkpoint.")
                findings = check_record(record)
                name = printable(round_id(record["table"], record["number"]))
                cards = counted(len(record["cards"]), "card")
                last_line = verdict(findings, f"round {name}, {record['status']}, with {cards}")
        self.conclude(report_lines(findings, last_line), failed=bool(findings.fault_count))


@contextmanager
def _on_disk(file: str) -> Iterator[Path]:
    """Copies a pipe to a temporary file, because an export is read in several places at once."""
    if file != "-" and Path(file).is_file():
        yield Path(file).resolve()
        return
    with TemporaryDirectory() as folder:
        path, source = Path(folder, "input"), sys.stdin.fileno() if file == "-" else file
        with open(source, "rb") as pipe, path.open("wb") as copy:  # noqa: PTH123
            shutil.copyfileobj(pipe, copy)
        yield path
