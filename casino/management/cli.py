"""The `casino` command, which is also `manage.py`."""

import gc
import os
import re
import sys
from argparse import ArgumentParser
from pathlib import Path

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from casino import __version__
from casino.management import ownership
from casino.serving.logs import log_crashes
from ledger.keys import SAVED_AS_UTF_16, UTF_16
from ledger.processes import obey_sigterm, set_childrens_environment

# Only these can be run, because some of Django's own, such as `flush`, would damage a site.
COMMANDS = {
    "Run": "serve worker migrate backup save-keys restore pack replace-key check",
    "Set up": "site operator invitation game table",
    "Operate": "tokens key populate webhook changepassword createsuperuser",
    "Prove": "audit verify export checkpoint rebuild referee",
    "Odds": "odds simulate",
    "Develop": "shell makemigrations showmigrations makemessages compilemessages spectacular",
}
_LISTED = "\n".join(f"{group:10}{', '.join(names.split())}" for group, names in COMMANDS.items())
USAGE = f"""\
usage: casino [--env-file FILE] COMMAND [--help]
       casino --version

{_LISTED}

--env-file reads the settings from a file, as systemd's EnvironmentFile= does.
"""


def main() -> None:
    obey_sigterm()
    _load_environment_file()
    os.environ["DJANGO_SETTINGS_MODULE"] = "casino.settings"
    set_childrens_environment()
    match sys.argv[1:]:
        case [] | ["-h" | "--help" | "help"] | ["help", "help"]:
            sys.stdout.write(USAGE)
        case ["--version" | "version"] | [_, "--version"]:
            sys.stdout.write(f"vingt-et-un {__version__}\n")
        case ["help", name]:
            _run(name, ["--help"])
        case [name, *arguments]:
            _run(name, arguments)


def _run(name: str, arguments: list[str]) -> None:
    if not any(name.replace("_", "-") in names.split() for names in COMMANDS.values()):
        _refuse(f"There is no command {name!r}.\n\n{USAGE}")
    try:
        _set_up_django()
    except (ImproperlyConfigured, ValueError) as error:
        _refuse(f"A setting cannot be used: {error}")
    log_crashes()
    try:
        with ownership.handing_over(settings.DATA_DIR):
            execute_from_command_line(["casino", name.replace("-", "_"), *arguments])
    except KeyboardInterrupt:
        sys.exit(130)


def _set_up_django() -> None:
    """Loads Django. That memory is never freed, so the garbage collector is told to skip it."""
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
    """Reads the file as systemd does, and raises ValueError for a line that it would misread.

    A shell or a dotenv library would read spaces, quotes, $, & or # in a password differently.
    """
    if UTF_16.match(saved := path.read_bytes()):
        raise ValueError(f"it {SAVED_AS_UTF_16}")
    text, position, variables = saved.decode(), 0, {}
    while position < len(text):
        line = _LINE.match(text, position)
        number = text.count("\n", 0, position) + 1
        if not line:
            raise ValueError(
                f"line {number} must be NAME=value, with its quotes closed. "
                "systemd accepts neither `export` nor a byte order mark."
            )
        if line["name"]:
            # A value may begin with # or ; only if that comes straight after the equals sign.
            start = line.start("bare")
            if re.search(r"[ \t][#;]|^['\"][#;]", text[start - 1 : line.end("bare")]):
                raise ValueError(
                    f"line {number} has a comment after its value, and systemd would take it as "
                    "part of the value. Give the comment its own line, or put the value in quotes."
                )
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
