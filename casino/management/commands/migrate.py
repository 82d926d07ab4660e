from typing import Any

from django.conf import settings
from django.core.management.commands import migrate
from django.db import OperationalError, connection

from casino.management.base import unusable
from casino.management.installation import (
    NotReadyError,
    check_database,
    install_defaults,
    require_site,
)
from tables.writing.dealing import DealingKeyError
from tables.writing.rolling_up import roll_up


class Command(migrate.Command):
    help = "Creates or upgrades the schema, and adds the dealing key and the shipped games."

    def execute(self, *args: Any, **options: Any) -> None:
        try:
            check_database()
            only_looks = options["plan"] or options["check_unapplied"]
            if connection.vendor == "sqlite":
                if only_looks:
                    require_site()
                settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
            super().execute(*args, **options)
            if not (only_looks or options["app_label"]):
                install_defaults()
                roll_up()
        except (OperationalError, DealingKeyError, NotReadyError, OSError) as error:
            raise unusable(f"The database cannot be prepared: {error}") from error
