"""The manual's configuration files and shorthand, given to the programs that read them."""

import configparser
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from casino.management import cli
from tests.support.nginx import blocks, configure
from tests.support.services import free_port, program
from tests.support.site import ROOT, Site

pytestmark = pytest.mark.slow

CASINO = str(Path(sys.executable).with_name("casino"))
# Each line, and what systemd 252 reads in it.
LINES = {
    "A=Le Casino <casino@example.org>": "Le Casino <casino@example.org>",
    "  B = a$b&c;d`e`#f  \r": "a$b&c;d`e`#f",
    'C=O\'Brien "é"': 'O\'Brien "é"',
    r"D=' a\$b '": r" a\$b ",
    r'E="a\"b\\c\$d\e"': r'a"b\c$d\e',
    "F=a\\\nb\\\\c\\ ": "ab\\c ",
    "G='a' \"b\nc\"d": "ab\ncd",
    "H=": "",
    "I='a #b'": "a #b",
    "J=#a": "#a",
}


def test_the_shorthand_gives_commands_the_settings_that_systemd_gives_the_services(tmp_path):
    settings = tmp_path / "casino.env"
    settings.write_text("# A comment's quote\n; B=no\n\n" + "\n".join(LINES))
    guide = (ROOT / "docs/operate/README.md").read_text()
    [shorthand] = re.findall(r"^casino\(\) .*", guide, re.MULTILINE)
    shorthand = shorthand.replace("runuser -u casino -- ", "")
    shorthand = shorthand.replace("/opt/casino/bin/casino", CASINO)
    shorthand = shorthand.replace("/etc/casino.env", str(settings))
    site = Site(tmp_path, ["bash", "-c", f'{shorthand}; casino "$@"', "bash"])
    found = json.loads(site.python("import json, os; print(json.dumps(dict(os.environ)))"))
    assert [found[name] for name in "ABCDEFGHIJ"] == list(LINES.values())


@pytest.mark.parametrize("line", ["export B=Zq", "\ufeffB=Zq", "B='Zq", "Zq", "# Zq\\\nB=1"])
def test_a_line_that_systemd_would_skip_or_misread_is_refused_and_not_quoted(tmp_path, line):
    (tmp_path / "casino.env").write_text(f"A=1\n{line}\n")
    with pytest.raises(ValueError, match="line 2 must be NAME=value") as raised:
        cli.read_environment_file(tmp_path / "casino.env")
    assert "Zq" not in str(raised.value)


@pytest.mark.parametrize("line", ["B=Zq  # live", "B=Zq\t; live", "B='Zq'#live", "B= #Zq"])
def test_a_comment_after_a_value_is_refused_and_not_quoted(tmp_path, line):
    (tmp_path / "casino.env").write_text(f"A=1\n{line}\n")
    with pytest.raises(ValueError, match="line 2 has a comment") as raised:
        cli.read_environment_file(tmp_path / "casino.env")
    assert "Zq" not in str(raised.value)


def test_a_missing_settings_file_stops_the_command(tmp_path):
    done = Site(tmp_path).attempt("--env-file", "absent.env", "migrate")
    assert (done.returncode, done.stderr.startswith("absent.env cannot be used")) == (2, True)


def test_systemd_accepts_the_unit_and_never_stops_restarting_it(tmp_path):
    [text] = blocks("systemd")
    path = tmp_path / "casino-web.service"
    path.write_text(text.replace("/opt/casino/bin/casino", CASINO))
    command = [program("systemd-analyze", "systemd"), "verify", path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert path.name not in done.stderr  # A key in the wrong section is only a warning.
    unit = configparser.ConfigParser()
    unit.read_string(text)
    # With EnvironmentFile=, systemd would pass on the values that `casino` refuses.
    assert "--env-file /etc/casino.env" in unit["Service"]["ExecStart"]
    assert (unit["Unit"]["StartLimitIntervalSec"], unit["Service"]["Restart"]) == ("0", "always")


def test_nginx_accepts_its_text_and_may_open_a_file_for_each_connection(tmp_path):
    command = ["sh", "-c", 'ulimit -Sn 1024 && exec "$@"', "sh"]  # The limit that systemd sets.
    command += [*configure(tmp_path, free_port()), "-t"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "[warn]" not in done.stderr
    assert int(re.search(r"worker_connections (\d+)", blocks("nginx")[0])[1]) > 1024
