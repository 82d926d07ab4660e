from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.db import DatabaseError

from casino.management import backups
from casino.management.base import CasinoCommand
from casino.management.installation import check_database, require_site
from casino.models import LastRun


class Command(CasinoCommand):
    help = "Makes a checked copy of the database, even while the site runs."
    # This command must not migrate, or a backup could not be the way back from an upgrade.
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        check_database()
        require_site()
        backups.save(file)
        # The database may take no writes, or be an earlier release's and lack the table.
        with suppress(DatabaseError):
            LastRun.record(LastRun.Job.BACKUP_COMMAND)
        self.stdout.write(f"Saved {file}. The keys are not in it: `casino save-keys` saves those.")
