"""What auditors and players downloaded from each release still verifies."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tests.promises.released.releases import RELEASES, name_of

pytestmark = [
    pytest.mark.parametrize("release", RELEASES, ids=name_of),
    pytest.mark.parametrize("database", ["sqlite", "postgresql"]),
]


def verify(*arguments):
    call_command("verify", *map(str, arguments), verbosity=0, stdout=StringIO())


def test_an_export_verifies_against_the_kept_checkpoints_unless_it_is_changed(
    release, database, tmp_path
):
    kept, export = release.kept_by_an_auditor(database), tmp_path / "export.jsonl"
    export.write_bytes(release.unpacked(database, "export.jsonl"))
    verify(export, *kept)
    export.write_text(export.read_text().replace("For the stored site", "For another reason"))
    with pytest.raises(CommandError, match="Faults were found"):
        verify(export, *kept)


def test_settled_and_voided_round_records_verify(release, database):
    records = list(release.folder(database).glob("round-*.json"))
    assert len(records) >= 4
    assert {json.loads(each.read_text())["status"] for each in records} == {"settled", "voided"}
    for record in records:
        verify(record)
