from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection

from casino import backups
from casino.installation import RESTORING, NotReadyError, claim_data_folder, prepare_database
from casino.management.base import CasinoCommand, unusable
from ledger import clock
from tables import dealing, models, operating
from tables.writing.floor import Floor


class Command(CasinoCommand):
    help = (
        "Puts back a copy made by `casino backup`, or, with no file, follows PostgreSQL's own "
        "restore. Open rounds are voided and refunded, since their seeds may be public by now."
    )
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, nargs="?")
        parser.add_argument("--reason", default="Restored from a backup")
        parser.add_argument("--key-lost", action="store_true", help="also replace the dealing key")

    def handle(self, *args: Any, file: Path | None, reason: str, **options: Any) -> None:
        if (connection.vendor == "sqlite") != (file is not None):
            raise unusable(
                "Name a backup file for the embedded database. On PostgreSQL, name none: restore "
                "with pg_restore first."
            )
        if file:
            self._put_back(file, check_key=not options["key_lost"])
        prepare_database(check_key=not options["key_lost"])
        floor = Floor.read()
        if not file and floor.beat_at is not None and not floor.is_down(clock.now()):
            raise NotReadyError("The site is running, or was a moment ago. Stop it first.")
        if options["key_lost"]:
            operating.replace_key(reason)
        operating.record_restore(reason)
        settings.DATA_DIR.joinpath(RESTORING).unlink(missing_ok=True)
        self.stdout.write(
            f"Restored. The open rounds of {models.Table.objects.count()} tables are void and "
            "refunded. Run `casino audit`, then start the site."
        )

    def _put_back(self, file: Path, *, check_key: bool) -> None:
        fingerprint = backups.dealing_key_of(file)
        if check_key:
            dealing.dealer_for(fingerprint)
        claim_data_folder(alone=True)
        database = Path(connection.settings_dict["NAME"])
        incoming = database.with_name(f"incoming-{clock.now()}.sqlite3")
        backups.copy(file, incoming)
        # Left until the restore is recorded, so that a restore cut short cannot be served.
        settings.DATA_DIR.joinpath(RESTORING).touch()
        if backups.files_of(database):
            folder = (
                settings.DATA_DIR / f"replaced-{clock.to_datetime(clock.now()):%Y%m%d-%H%M%S-%f}"
            )
            backups.set_aside(database, folder)
            self.stdout.write(f"The database that was here is kept in {folder}")
        incoming.rename(database)
