from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection

from casino.management import backups
from casino.management.base import CasinoCommand, unusable


class Command(CasinoCommand):
    help = "Makes a consistent copy of the embedded database, even while the site runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if connection.vendor != "sqlite":
            raise unusable("This site is on PostgreSQL: back it up with pg_dump.")
        backups.copy(Path(connection.settings_dict["NAME"]), file)
        self.stdout.write(
            f"Saved {file}. The keys are not in it: they are the .key files in "
            f"{settings.DATA_DIR}. Keep a copy of them somewhere else."
        )
