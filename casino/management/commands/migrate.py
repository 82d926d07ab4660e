from typing import Any

from django.conf import settings
from django.core.management.commands import migrate
from django.db import OperationalError

from casino.installation import stock
from casino.management.base import unusable
from casino.management.requirements import check_database
from tables.dealing import DealingKeyError


class Command(migrate.Command):
    help = "Creates or upgrades the schema, and adds the dealing key and the shipped games."

    def execute(self, *args: Any, **options: Any) -> None:
        try:
            check_database()
            settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
            super().execute(*args, **options)
            if not any(options[key] for key in ("app_label", "plan", "check_unapplied")):
                stock()
        except (OperationalError, DealingKeyError, OSError) as error:
            raise unusable(f"The database cannot be prepared: {error}") from error
