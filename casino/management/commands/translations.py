import subprocess
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from casino import translations
from casino.management.base import FAULT_FOUND, CasinoCommand, unusable


class Command(CasinoCommand):
    help = "Refreshes and compiles the French catalogues, and lists the strings that lack French."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        apps = [catalogue.app for catalogue in translations.CATALOGUES]
        parser.add_argument("app", nargs="?", choices=apps, help="only this app's catalogue")

    def handle(self, *args: Any, app: str | None, **options: Any) -> None:
        if not (translations.ROOT / "templates").is_dir():
            raise unusable("Translations are refreshed in a checkout, not in an installed package.")
        faults = []
        for catalogue in translations.CATALOGUES:
            if app in (None, catalogue.app):
                try:
                    translations.refresh(catalogue)
                except subprocess.CalledProcessError as error:
                    raise unusable(f"{catalogue.po}: {error.stderr.decode()}") from error
                faults += translations.faults(catalogue)
        if faults:
            raise CommandError("\n".join(faults), returncode=FAULT_FOUND)
