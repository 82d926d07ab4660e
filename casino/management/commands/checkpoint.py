from argparse import ArgumentParser
from typing import Any

from casino.management.installation import require_data_folder
from casino.management.proof_command import ProofCommand
from casino.management.recording import add_reason, record
from casino.proof.checkpoints.signing import SigningRefusedError, sign_checkpoint
from casino.proof.reporting import counted


class Command(ProofCommand):
    help = "Signs a checkpoint now, as a running site does every minute."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--new-key", action="store_true", help="go on with another key; the old one is lost"
        )
        add_reason(parser)

    def handle(self, *args: Any, new_key: bool, reason: str, **options: Any) -> None:
        require_data_folder()
        if new_key:
            record("checkpoint --new-key", reason)
        try:
            signed = sign_checkpoint(new_key=new_key)
        except SigningRefusedError as refusal:
            self.conclude([f"REFUSED: {refusal}"], failed=True)
            return
        if signed:
            moved = counted(len(signed.heads), "stream")
            self.stdout.write(f"Signed checkpoint {signed.checkpoint}, with {moved} that moved.")
        else:
            self.stdout.write("Nothing has moved since the last checkpoint.")
