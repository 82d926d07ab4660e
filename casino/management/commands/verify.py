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
    add_checking_arguments,
    kept_in,
    showing_progress,
)
from casino.proof import verify
from casino.proof.checkpoints.stored import read_pem
from casino.proof.checks.findings import Findings, printable
from casino.proof.checks.records import check_record
from casino.proof.receipts.format import check_signature, is_receipt, read_receipt
from casino.proof.reporting import counted, ledger_verdict, report_lines, verdict
from tables.blackjack.state import round_id


class Command(ProofCommand):
    help = "Checks a round record, a receipt or an export, and says what it could not prove."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a path, or - for standard input")
        add_checking_arguments(parser)

    def handle(self, *args: Any, file: str, verbosity: int, **options: Any) -> None:
        with _on_disk(file) as path:
            if verify.is_export(path):
                kept = kept_in(options)
                with showing_progress("Verifying", quiet=not verbosity) as on_progress:
                    findings = verify.verify_export(path, kept, on_progress)
                last_line = ledger_verdict(findings)
            elif is_receipt(path):
                findings, last_line = _verify_receipt(path, options)
            else:
                findings, last_line = _verify_record(path, options)
        lines = report_lines(findings, last_line, randomness=options["randomness"])
        self.conclude(lines, failed=bool(findings.fault_count))


def _verify_receipt(path: Path, options: dict[str, Any]) -> tuple[Findings, str]:
    receipt, findings = read_receipt(path), Findings()
    _refuse_export_options(options, "A receipt", "checkpoint", "receipt", "randomness")
    if not options["public_key"]:
        raise unusable(
            "A receipt needs --public-key. The casino serves its key at /public-key.pem."
        )
    check_signature(receipt, read_pem(Path(options["public_key"])), findings)
    findings.doubt("That the round is still in the ledger: check an export with --receipt")
    checked = f"the signed receipt for round {receipt.receipt}, {receipt.status}"
    return findings, verdict(findings, printable(checked))


def _verify_record(path: Path, options: dict[str, Any]) -> tuple[Findings, str]:
    record = verify.record_in(path)
    names = ("checkpoint", "receipt", "public_key", "randomness")
    _refuse_export_options(options, "A round record has no hashes, and", *names)
    findings = check_record(record)
    name = printable(round_id(record["table"], record["number"]))
    cards = counted(len(record["cards"]), "card")
    return findings, verdict(findings, f"round {name}, {record['status']}, with {cards}")


def _refuse_export_options(options: dict[str, Any], subject: str, *names: str) -> None:
    for name in names:
        if options[name]:
            raise unusable(f"{subject} takes no --{name.replace('_', '-')}. Give an export.")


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
