"""What commands say of a file that was saved in a way that they do not read."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from casino.management import cli
from ledger import keys

CASE = {"bets": [1000], "cards": ["AS", "9H", "KD", "7C"], "moves": []}


@pytest.fixture
def run(tmp_path):
    def run(command, text, encoding="utf-8"):
        (path := tmp_path / "saved").write_bytes(text.encode(encoding))
        call_command(command, str(path), stdout=(out := StringIO()))
        return [json.loads(line) for line in out.getvalue().splitlines()]

    return run


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("mark", ["\ufeff", ""])
@pytest.mark.parametrize("command", ["referee", "verify"])
def test_utf_16_is_named(run, command, mark, encoding):
    with pytest.raises(CommandError, match=r"UTF-16.*UTF-8") as error:
        run(command, mark + json.dumps(CASE), encoding)
    assert error.value.returncode == 2


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_a_key_or_a_settings_file_in_utf_16_is_named(tmp_path, encoding):
    (path := tmp_path / "some.key").write_text("A=1\r\n", encoding)
    with pytest.raises(OSError, match=r"some\.key is saved as UTF-16.*UTF-8"):
        keys.read(tmp_path, "some")
    with pytest.raises(ValueError, match=r"saved as UTF-16.*UTF-8"):
        cli.read_environment_file(path)


@pytest.mark.slow
def test_a_command_that_needs_a_key_in_utf_16_stops_and_names_it(make_site):
    site = make_site()
    site.run("migrate")
    serve = ["serve", "--port", site.port]
    for name, command in (("signing", ["checkpoint"]), ("secret", serve), ("dealing", serve)):
        key = keys.read_or_create(site.folder / "data", name)
        (site.folder / f"data/{name}.key").write_text(key, "utf-16")
        assert site.spawn(*command).wait(60) == 2
        assert f"{name}.key is saved as UTF-16" in site.log


@pytest.mark.parametrize("indent", [0, 2, "\t"])
def test_an_indented_case_is_named(run, indent):
    with pytest.raises(CommandError, match=r"line 2 is indented.*jq -c") as error:
        run("referee", "\r\n" + json.dumps(CASE, indent=indent).replace("\n", "\r\n"))
    assert error.value.returncode == 2


def test_a_line_that_is_cut_short_costs_only_its_own_answer(run):
    answers = run("referee", f"{{\n  {json.dumps(CASE)}\n")
    assert ["error" in answer for answer in answers] == [True, False]


def test_a_line_past_the_limit_is_refused_and_the_next_is_answered(run):
    sizes = [16 * 2**20, 16 * 2**20 + 1, 33 * 2**20, 0]
    answers = run("referee", "\n".join(json.dumps(CASE).rjust(size) for size in sizes))
    refusal = {"code": "bad_input", "message": "A line is at most 16 MiB."}
    assert [answer.get("error") for answer in answers] == [None, refusal, refusal, None]
