from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.db import DatabaseError

from casino.management import backups
from casino.management.base import CasinoCommand
from casino.models import LastRun


class Command(CasinoCommand):
    help = "Makes a checked copy of the database, even while the site runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        backups.save(file)
        with suppress(DatabaseError):  # A database that takes no writes can still be backed up.
            LastRun.record(LastRun.Job.BACKUP_COMMAND)
        self.stdout.write(f"Saved {file}. The keys are not in it: `casino save-keys` saves those.")
