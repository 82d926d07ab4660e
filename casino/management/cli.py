"""The `casino` command, which is also `manage.py`.

A shell or a dotenv library would read spaces, quotes, $, & or # in a password differently.
"""

import gc
import os
import re
import sys
from argparse import ArgumentParser
from pathlib import Path

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands

from casino.management import ownership
from casino.serving.logs import log_crashes
from ledger.processes import set_childrens_environment

USAGE = """\
usage: casino [--env-file FILE] COMMAND [--help]

Run       serve, worker, migrate, backup, restore, pack, replace-key
Operate   operator, game, table, tokens, key, populate, webhook
Prove     audit, verify, export, checkpoint, rebuild, referee
Odds      odds, simulate

--env-file reads the settings from a file, as systemd's EnvironmentFile= does.
`casino help` also lists Django's own commands.
"""


def main() -> None:
    _load_environment_file()
    os.environ["DJANGO_SETTINGS_MODULE"] = "casino.settings"
    set_childrens_environment()
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        sys.stdout.write(USAGE)
        return
    name = sys.argv[1].replace("-", "_") if sys.argv[1][:1].isalpha() else sys.argv[1]
    try:
        _set_up_django()
    except (ImproperlyConfigured, ValueError) as error:
        _refuse(f"A setting cannot be used: {error}")
    log_crashes()
    if name not in {*get_commands(), "help", "version", "--version"}:
        _refuse(f"There is no command {sys.argv[1]!r}.\n\n{USAGE}")
    try:
        with ownership.handing_over(settings.DATA_DIR):
            execute_from_command_line(["casino", name, *sys.argv[2:]])
    except KeyboardInterrupt:
        sys.exit(130)


def _set_up_django() -> None:
    """What is loaded here is never freed, so the collector is kept from searching it."""
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()


def _load_environment_file() -> None:
    """Takes --env-file off the command line, before the settings are read."""
    parser = ArgumentParser("casino", add_help=False, allow_abbrev=False)
    parser.add_argument("--env-file", type=Path)
    options, sys.argv[1:] = parser.parse_known_args()
    if options.env_file:
        try:
            os.environ.update(read_environment_file(options.env_file))
        except (OSError, ValueError) as error:
            _refuse(f"{options.env_file} cannot be used: {error}")


def _refuse(message: str) -> None:
    sys.stderr.write(f"{message}\n")
    sys.exit(2)


_QUOTED = re.compile(r"""(?:'([^']*)'|"((?:\\.|[^"\\])*)")[ \t]*""", re.DOTALL)
_LINE = re.compile(
    rf"""[ \t]*(?:
        [#;](?:[^\r\n]*[^\\\r\n])?  # Versions of systemd differ on a comment that ends in \.
        | (?P<name>[A-Za-z_]\w*)[ \t]*=[ \t]*+
          (?P<quoted>(?:{_QUOTED.pattern})*+)
          (?!['"])(?P<bare>(?:\\.|[^\\\r\n])*?)[ \t]*
    )?(?:[\r\n]|\Z)""",
    re.ASCII | re.DOTALL | re.VERBOSE,
)


def read_environment_file(path: Path) -> dict[str, str]:
    """Raises ValueError for a line that systemd would skip or misread."""
    text, position, variables = path.read_bytes().decode(), 0, {}
    while position < len(text):
        line = _LINE.match(text, position)
        if not line:
            number = text.count("\n", 0, position) + 1
            raise ValueError(
                f"line {number} must be NAME=value, with its quotes closed. "
                "systemd accepts neither `export` nor a byte order mark."
            )
        if line["name"]:
            variables[line["name"]] = _value(line["quoted"], line["bare"])
        position = line.end()
    return variables


def _value(quoted: str, bare: str) -> str:
    """A backslash continues a line or escapes a character (in double quotes, only a few)."""
    parts = [
        single + re.sub(r'\\(?:\n|(["\\`$]))', r"\1", double)
        for single, double in _QUOTED.findall(quoted)
    ]
    return "".join(parts) + re.sub(r"\\(?:[\r\n]|(.))", r"\1", bare)
