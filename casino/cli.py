"""The `casino` command, which is also `manage.py`."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands

USAGE = """\
usage: casino COMMAND [--help]

Run       serve, worker, migrate, backup, restore, replace-key
Operate   operator, game, table, tokens, populate
Prove     audit, verify, export, checkpoint, rebuild, referee
Odds      odds, simulate
Develop   translations

`casino help` also lists Django's own commands.
"""


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "casino.settings"
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        sys.stdout.write(USAGE)
        return
    name = sys.argv[1].replace("-", "_") if sys.argv[1][:1].isalpha() else sys.argv[1]
    try:
        django.setup()
    except (ImproperlyConfigured, ValueError) as error:
        _refuse(f"A setting cannot be used: {error}")
    if name not in {*get_commands(), "help", "version", "--version"}:
        _refuse(f"There is no command {sys.argv[1]!r}.\n\n{USAGE}")
    try:
        execute_from_command_line(["casino", name, *sys.argv[2:]])
    except KeyboardInterrupt:
        sys.exit(130)


def _refuse(message: str) -> None:
    sys.stderr.write(f"{message}\n")
    sys.exit(2)
