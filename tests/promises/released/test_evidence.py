"""What auditors and players downloaded from release 0.1.0 still verifies."""

from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tests.promises.released.sites import STORED, unpacked

pytestmark = pytest.mark.parametrize("database", ["sqlite", "postgresql"])


def verify(*arguments):
    call_command("verify", *map(str, arguments), verbosity=0, stdout=StringIO())


def test_an_export_verifies_against_the_kept_checkpoints_unless_it_is_changed(database, tmp_path):
    folder, export = STORED / database, tmp_path / "export.jsonl"
    kept = ["--checkpoint", folder / "checkpoints.jsonl", "--public-key", folder / "public-key.pem"]
    export.write_bytes(unpacked(database, "export.jsonl"))
    verify(export, *kept)
    export.write_text(export.read_text().replace("For the stored site", "For another reason"))
    with pytest.raises(CommandError, match="Faults were found"):
        verify(export, *kept)


def test_settled_and_voided_round_records_verify(database):
    records = list((STORED / database).glob("round-*.json"))
    assert len(records) == 4
    for record in records:
        verify(record)
