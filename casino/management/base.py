"""What every `casino` command shares: a ready database, and the meaning of its exit status."""

from argparse import ArgumentTypeError
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from casino.management.installation import (
    NotReadyError,
    check_database,
    prepare_database,
    require_site,
    site_exists,
)
from ledger.refusals import RefusedError
from tables.writing.dealing import DealingKeyError

FAULT_FOUND = 1
UNUSABLE_INPUT = 2


class CasinoCommand(BaseCommand):
    needs_database = True
    # True for the commands that can set up a site before its first start.
    may_create_site = False
    needs_dealing_key = False
    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.needs_database:
                self._open_site()
            return super().execute(*args, **options)
        except BrokenPipeError:
            return None  # The output's reader, such as `head`, has stopped reading.
        except OperationalError as error:
            raise unusable(f"The database cannot be used: {error}") from error
        except (RefusedError, DealingKeyError, NotReadyError, OSError) as error:
            raise unusable(str(error)) from error

    def _open_site(self) -> None:
        check_database()
        if not self.may_create_site:
            require_site()
        is_new = self.may_create_site and not site_exists()
        prepare_database(check_key=self.needs_dealing_key)
        if is_new:
            self.stderr.write(f"Made a new site in {settings.DATA_DIR}.", style_func=str)


def unusable(message: str) -> CommandError:
    return CommandError(message, returncode=UNUSABLE_INPUT)


def progress_bar() -> Progress:
    """The bar is drawn on stderr, so that stdout holds only results."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=Console(stderr=True), redirect_stdout=False)


def whole_number(least: int, most: int) -> Callable[[str], int]:
    """Makes an argparse type whose error message states the allowed range."""

    def parse(text: str) -> int:
        digits = text.strip()
        if not (digits.isdecimal() and len(digits) < 20 and least <= int(digits) <= most):
            raise ArgumentTypeError(f"expected a whole number from {least} to {most}, not {text!r}")
        return int(digits)

    return parse
