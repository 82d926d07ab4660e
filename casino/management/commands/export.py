from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from casino.management.installation import require_data_folder
from casino.management.proof_command import ProofCommand, showing_progress
from casino.proof.bundle import bundle_pieces
from casino.proof.export import (
    checkpoint_lines,
    export_lines,
    latest_checkpoint_line,
    public_key_pem,
)


class Command(ProofCommand):
    help = "Prints the ledger as JSON lines, for `casino verify`. Safe while the site runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--checkpoints", action="store_true", help="only the checkpoints")
        instead.add_argument(
            "--latest-checkpoint", action="store_true", help="only the latest, which is all to keep"
        )
        instead.add_argument("--public-key", action="store_true", help="only their key, in PEM")
        instead.add_argument(
            "--bundle", type=Path, metavar="FILE", help="write the evidence to a new ZIP file"
        )

    def handle(
        self,
        *args: Any,
        checkpoints: bool,
        latest_checkpoint: bool,
        public_key: bool,
        bundle: Path | None,
        verbosity: int,
        **options: Any,
    ) -> None:
        if public_key:
            require_data_folder()
            self.stdout.write(public_key_pem())
            return
        if latest_checkpoint:
            self.stdout.write(latest_checkpoint_line())
            return
        if bundle:
            require_data_folder()
            with showing_progress("Exporting", quiet=not verbosity) as on_progress:
                pieces = bundle_pieces(on_progress)
                with Path(bundle).open("xb") as file:
                    file.writelines(pieces)
            return
        quiet = checkpoints or not verbosity or self.stdout.isatty()
        with showing_progress("Exporting", quiet=quiet) as on_progress:
            lines = checkpoint_lines() if checkpoints else export_lines(on_progress)
            for text in lines:
                self.stdout.write(text)
