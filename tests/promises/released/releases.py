"""The releases that have stored a site, and where their files are."""

import gzip
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple


class Release(NamedTuple):
    name: str
    last_day: datetime  # When the stored site's last day of play began.
    reopened_after: timedelta

    @property
    def reopened_at(self):
        return self.last_day + self.reopened_after

    def folder(self, database):
        return Path(__file__).parent / self.name / database

    def facts(self, database):
        """What the site's users knew."""
        return json.loads((self.folder(database) / "facts.json").read_text())

    def unpacked(self, database, name):
        return gzip.decompress((self.folder(database) / f"{name}.gz").read_bytes())

    def kept_by_an_auditor(self, database):
        """As the options of `audit` and `verify`."""
        folder = self.folder(database)
        checkpoints, public_key = folder / "checkpoints.jsonl", folder / "public-key.pem"
        return ["--checkpoint", checkpoints, "--public-key", public_key]


FIRST = Release("0.1.0", datetime(2025, 6, 2, 9, tzinfo=UTC), timedelta(hours=1))
# A tournament in which no one bets for an hour closes, so this site is reopened sooner.
SECOND = Release("0.2.0", datetime(2025, 9, 8, 9, tzinfo=UTC), timedelta(minutes=15))
RELEASES = [FIRST, SECOND]


def since(release):
    return RELEASES[RELEASES.index(release) :]


def name_of(value):
    """Names a test's parameter, be it a release or a check."""
    return value.name if isinstance(value, Release) else value.__name__
