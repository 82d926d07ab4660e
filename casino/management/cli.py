"""The `casino` command, which is also `manage.py`."""

import gc
import os
import sys
from argparse import ArgumentParser
from pathlib import Path

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands

from casino.management import environment_file, ownership
from casino.serving.logs import log_crashes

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
            os.environ.update(environment_file.read(options.env_file))
        except (OSError, ValueError) as error:
            _refuse(f"{options.env_file} cannot be used: {error}")


def _refuse(message: str) -> None:
    sys.stderr.write(f"{message}\n")
    sys.exit(2)
