"""A backup that an earlier release made is restored on the kind of database that it came from."""

import json

import pytest

from tests.promises.released import checks, sites
from tests.promises.released.releases import SECOND, name_of, since
from tests.support.live import StackedSite

pytestmark = pytest.mark.postgresql_too


# The backup of release 0.1.0 is restored on its way to PostgreSQL, in test_moving.py.
@pytest.mark.parametrize("release", since(SECOND), ids=name_of)
def test_the_open_rounds_are_voided_and_the_books_hold(release, request, tmp_path):
    if server := request.config.postgresql:
        site = StackedSite(tmp_path, DATABASE_URL=server.new_database())
        facts = sites.load_dump(site, release)
        site.run("migrate")
        site.run("restore")
    else:
        site = StackedSite(tmp_path)
        facts = sites.install_keys(site, release, "sqlite")
        (tmp_path / "backup").write_bytes(release.unpacked("sqlite", "backup"))
        site.run("restore", "backup")
    site.run("audit", *release.kept_by_an_auditor(site.stored_on))

    before = checks.stored_events(release.unpacked(site.stored_on, "export.jsonl").decode())
    after = checks.stored_events(site.run("export"))
    assert before < after
    new = map(json.loads, after - before)
    voided = {event["stream"] for event in new if event["type"] == "round_voided"}
    in_play = [*facts["open_rounds"].values(), facts["tournament"]["open_round"]]
    assert voided >= {f"table:{view['table']}" for view in in_play}
