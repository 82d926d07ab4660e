from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.conf import settings
from django.contrib.sessions.models import Session

from casino.management import backups
from casino.management.base import CasinoCommand
from casino.management.recording import add_reason, record
from casino.models import LastRun
from casino.proof.checkpoints import stored
from ledger import keys
from tables.writing.rollbacks import NOTES_FOLDER


class Command(CasinoCommand):
    help = "Saves what no backup holds, the keys and the journal, in a ZIP file."
    needs_dealing_key = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        add_reason(parser)

    def handle(self, *args: Any, file: Path, reason: str, **options: Any) -> None:
        folder = settings.DATA_DIR
        if not stored.newest_number():
            # A new site would otherwise make this key a minute from now, too late to be saved.
            keys.read_or_create(folder, stored.KEY_NAME)
        if not Session.objects.exists():
            # The site's first visitor would otherwise make this key.
            keys.read_or_create(folder, "secret")
        with backups.new_file(file) as draft, ZipFile(draft, "w", strict_timestamps=False) as saved:
            for name in keys.NAMES:
                path = keys.path_for(folder, name)
                if key := keys.read(folder, name):
                    saved.writestr(path.name, f"{key}\n")  # `writestr` gives it the mode 0600.
                else:
                    self.stderr.write(f"There is no {path}, so it is not saved.")
            for path in sorted(folder.joinpath(NOTES_FOLDER).glob("*/*")):
                if path.suffix != ".lock":
                    saved.write(path, path.relative_to(folder))
        record(f"save-keys {file}", reason)
        LastRun.record(LastRun.Job.SAVE_KEYS_COMMAND, keys.digest_of_all(folder))
        self.stdout.write(
            f"Saved {file}. Its holder can know the cards, so keep it on another machine, and "
            "apart from the backups. To use it, unpack it into the data folder."
        )
