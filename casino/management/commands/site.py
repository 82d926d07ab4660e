import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import msgspec
from django.core.exceptions import NON_FIELD_ERRORS
from django.core.files.uploadedfile import SimpleUploadedFile

from casino import site_settings
from casino.console.forms.site import SiteForm
from casino.management.base import CasinoCommand, unusable
from casino.management.recording import add_reason, system_user
from tables.blackjack.rules import parse_settings

_KEYS = site_settings.SiteSettings.__struct_fields__


class Command(CasinoCommand):
    help = "Changes some of the site's own settings, with no restart, and prints them all."
    may_create_site = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("changes", nargs="*", metavar="KEY=VALUE", help=", ".join(_KEYS))
        add_reason(parser)

    def handle(self, *args: Any, changes: list[str], reason: str, **options: Any) -> None:
        typed = {key.strip().lower(): value for key, value in parse_settings(changes).items()}
        if typed and _valid_form(typed, reason).save(reason, user=system_user()):
            # Once the command has ended, no process may still show its old copy.
            time.sleep(site_settings.KEPT_SECONDS)
        for key, value in msgspec.structs.asdict(site_settings.read()).items():
            self.stdout.write(f"{key}={value}")


def _valid_form(typed: dict[str, str], reason: str) -> SiteForm:
    if unknown := typed.keys() - _KEYS:
        raise unusable(f"There is no setting {min(unknown)!r}. There are: {', '.join(_KEYS)}.")
    files = {}
    if path := typed.get("logo"):
        with Path(path).expanduser().open("rb") as file:
            files["logo"] = SimpleUploadedFile("logo", file.read(site_settings.LOGO_BYTES + 1))
    elif "logo" in typed:
        typed = typed | {"remove_logo": "on"}
    form = SiteForm(typed | {"reason": reason}, files=files, only=typed)
    if not form.is_valid():
        problems = [f"{key}: {' '.join(map(str, each))}" for key, each in form.errors.items()]
        raise unusable("\n".join(problems).replace(f"{NON_FIELD_ERRORS}: ", ""))
    return form
