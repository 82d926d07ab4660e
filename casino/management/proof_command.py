"""What the commands that prove the books share."""

from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.db import DatabaseError

from casino.management.base import FAULT_FOUND, CasinoCommand, progress_bar, unusable
from casino.proof.checking import ProgressCallback
from casino.proof.checkpoints.stored import read_pem
from casino.proof.checks.findings import UnusableError, printable
from casino.proof.kept import Kept
from casino.proof.receipts.format import read_receipt


class ProofCommand(CasinoCommand):
    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except UnusableError as error:
            raise unusable(printable(str(error))) from error
        except DatabaseError as error:
            raise unusable(printable(f"The database cannot be used: {error}")) from error
        except BrokenExecutor as error:
            raise unusable("One of the processes was killed, so the work is unfinished.") from error

    def conclude(self, lines: Iterable[str], *, failed: bool) -> None:
        try:
            for line in lines:
                self.stdout.write(line)
        finally:
            # The exit status must report faults even if the output's pipe was closed.
            if failed:
                raise CommandError("Faults were found.", returncode=FAULT_FOUND)


def add_checking_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--checkpoint", type=Path, metavar="FILE", help="checkpoints that were kept elsewhere"
    )
    parser.add_argument(
        "--receipt",
        type=Path,
        action="append",
        metavar="FILE",
        help="a player's receipt, whose round must be in the ledger; may be repeated",
    )
    parser.add_argument(
        "--public-key", type=Path, metavar="FILE", help="the key that signed them, in PEM"
    )
    parser.add_argument(
        "--randomness", action="store_true", help="also report on the randomness of the cards"
    )


def kept_in(options: dict[str, Any]) -> Kept | None:
    checkpoints, receipts = options["checkpoint"], options["receipt"] or []
    if bool(checkpoints or receipts) != bool(options["public_key"]):
        raise unusable(
            "--checkpoint and --public-key go together, as do --receipt and --public-key."
        )
    if not options["public_key"]:
        return None
    return Kept(
        read_pem(Path(options["public_key"])),
        Path(checkpoints) if checkpoints else None,
        [read_receipt(Path(path)) for path in receipts],
    )


@contextmanager
def showing_progress(label: str, *, quiet: bool = False) -> Iterator[ProgressCallback]:
    if quiet:
        yield lambda done, total: None
        return
    with progress_bar() as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
