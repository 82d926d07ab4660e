import io
import re
from zipfile import ZipFile

import pytest

from casino.proof.bundle import bundle_pieces

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def check(casino, tmp_path, monkeypatch):
    """Unpacks a bundle, and runs the command that it gives."""

    def unpack_and_run(file):
        ZipFile(file).extractall(tmp_path / "unpacked")
        monkeypatch.chdir(tmp_path / "unpacked")
        readme = (tmp_path / "unpacked/README.txt").read_text()
        return casino(*re.search(r"^    casino (.*)", readme, re.MULTILINE)[1].split())

    return unpack_and_run


def test_it_verifies_although_play_and_checkpoints_go_on_during_the_download(played, casino, check):
    casino("checkpoint")
    file = io.BytesIO()
    for piece in bundle_pieces():
        file.write(piece)
        played.play_round()
        casino("checkpoint")
    ran = check(file)
    assert ran.status == 0, ran.out
    assert "kept elsewhere" not in ran.out


def test_the_command_writes_one_before_any_checkpoint_and_overwrites_nothing(
    played, casino, check, tmp_path
):
    path = tmp_path / "evidence.zip"
    assert casino("export", "--bundle", path).status == 0
    assert casino("export", "--bundle", path).status == 2
    assert "with 3 rounds" in check(path).out
