"""Gives a new site the tables that `migrate` would make, from a copy that is made once.

The copy holds no event, so each site still installs its own keys, games and ledger.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.once import FOLDER_VARIABLE, once_per_run
from tests.support.site import ROOT, Site

# This is Django's own command. Ours would go on to install the site.
_MIGRATE = """
import django
from django.core.management import call_command
from django.core.management.commands import migrate
django.setup()
call_command(migrate.Command(), verbosity=0)
django.db.connection.close()
"""


def copy_into(site: Site) -> None:
    """Does nothing for a site on PostgreSQL, or outside pytest, where no copy is kept."""
    data = Path(site.environment["CASINO_DATA_DIR"])
    if FOLDER_VARIABLE in os.environ and not site.environment.get("DATABASE_URL"):
        data.mkdir(mode=0o700)
        (data / "casino.sqlite3").write_bytes(_migrated_sqlite())


@once_per_run
def _migrated_sqlite() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        settings = {"CASINO_DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "casino.settings"}
        environment = Site(Path(folder), **settings).environment
        subprocess.run([sys.executable, "-c", _MIGRATE], env=environment, cwd=ROOT, check=True)
        return Path(folder, "casino.sqlite3").read_bytes()
