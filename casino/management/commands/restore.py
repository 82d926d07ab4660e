import sqlite3
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import DatabaseError, connection, transaction

from casino.management import backups, dumps, to_postgresql
from casino.management.base import CasinoCommand, unusable
from casino.management.installation import (
    RESTORE_MARKER,
    NotReadyError,
    check_database,
    claim_data_folder,
    prepare_database,
    require_site,
)
from casino.management.proof_command import showing_progress
from casino.management.recording import add_reason, record
from ledger import clock, keys
from tables import models
from tables.streams.casino import CASINO
from tables.writing import dealing, operating
from tables.writing.floor import Directives


def _place_for_replaced() -> Path:
    return settings.DATA_DIR / f"replaced-{clock.to_datetime(clock.now()):%Y%m%d-%H%M%S-%f}"


class Command(CasinoCommand):
    help = (
        "Puts back a copy made by `casino backup`. An embedded site's is moved into PostgreSQL if "
        "DATABASE_URL is set. With no file, follows PostgreSQL's own restore. Open rounds are "
        "voided and refunded, since their seeds may be public by now."
    )
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, nargs="?")
        add_reason(parser, "Restored from a backup")
        parser.add_argument("--key-lost", action="store_true", help="also replace the dealing key")

    def handle(
        self, *args: Any, file: Path | None, reason: str, key_lost: bool, **options: Any
    ) -> None:
        check_database()
        embedded = connection.vendor == "sqlite"
        if file is None:
            if embedded:
                raise unusable("Name the backup file to put back.")
            version = self._follow_pg_restore(reason, key_lost=key_lost)
        else:
            fingerprint = backups.dealing_key_of(file)
            if not key_lost:
                dealing.dealer_for(fingerprint)
            if not dumps.is_dump(file):
                claim_data_folder(alone=True)
                restore = self._put_back if embedded else self._move_to_postgresql
            elif embedded:
                raise unusable(f"{file} is a backup of PostgreSQL. Set DATABASE_URL to restore it.")
            else:
                # The data folder is not claimed, because a trial may share it with the live site.
                restore = self._load_dump
            version = restore(file, reason, key_lost=key_lost)
        command = f"restore {file or ''} {'--key-lost' if key_lost else ''}"
        record(command, reason, stream=CASINO, version=version)
        settings.DATA_DIR.joinpath(RESTORE_MARKER).unlink(missing_ok=True)
        self.stdout.write(
            models.Incident.objects.filter(kind="database_went_back").latest("id").detail
        )
        self.stdout.write("Restored. Run `casino audit`, then start the site.")
        self._warn_of_wrong_secret_key()

    def _follow_pg_restore(self, reason: str, *, key_lost: bool) -> int:
        require_site()
        prepare_database(check_key=not key_lost)
        directives = Directives.read()
        if directives.beat_at is not None and not directives.is_down(clock.now()):
            raise NotReadyError("The site is running, or was a moment ago. Stop it first.")
        return operating.record_restore(reason, key_lost=key_lost)

    def _load_dump(self, file: Path, reason: str, *, key_lost: bool) -> int:
        settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
        kept = _place_for_replaced().with_suffix(".dump")
        to_postgresql.replace(file, kept)
        if kept.exists():
            self.stdout.write(f"The database that was here is kept in {kept}")
        return operating.record_restore(reason, key_lost=key_lost)

    def _move_to_postgresql(self, file: Path, reason: str, *, key_lost: bool) -> int:
        try:
            with transaction.atomic(), showing_progress("Moving") as on_progress:
                to_postgresql.move(file, on_progress)
                return operating.record_restore(reason, key_lost=key_lost)
        except (DatabaseError, sqlite3.Error) as error:
            cause = str(error).partition("\n")[0]
            raise unusable(f"{file} could not be moved to PostgreSQL: {cause}") from error

    def _warn_of_wrong_secret_key(self) -> None:
        """With the wrong secret key, or none, the site would start and sign everyone out."""
        session = Session.objects.order_by("expire_date").last()
        if session and not (keys.read(settings.DATA_DIR, "secret") and session.get_decoded()):
            self.stderr.write(
                f"The sessions were not made with {keys.path_for(settings.DATA_DIR, 'secret')}. "
                "Put the site's secret.key there before you start it, or guests lose their chips."
            )

    def _put_back(self, file: Path, reason: str, *, key_lost: bool) -> int:
        database = Path(connection.settings_dict["NAME"])
        incoming = database.with_name(f".{database.name}.incoming")
        if incoming.exists() and not incoming.samefile(file):
            incoming.unlink()  # An earlier restore was killed, and left this copy behind.
        backups.copy(file, incoming)
        # `serve` refuses to start while this file exists, so half a restore is never served.
        settings.DATA_DIR.joinpath(RESTORE_MARKER).touch()
        if backups.files_of(database):
            folder = _place_for_replaced()
            backups.move_database(database, folder)
            self.stdout.write(f"The database that was here is kept in {folder}")
        incoming.rename(database)
        prepare_database(check_key=not key_lost)
        return operating.record_restore(reason, key_lost=key_lost)
