from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from casino import site_settings
from casino.accounts.access import site_invitations
from casino.console import inviting
from casino.management.base import CasinoCommand, whole_number
from casino.management.recording import add_reason, record
from tables.writing.unit import unit_of_work

_DEFAULT_ADDRESS = "http://127.0.0.1:8000"


class Command(CasinoCommand):
    help = "Makes an invitation to the site, and prints its link. The console has its QR code."
    may_create_site = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        uses, days = whole_number(1, inviting.MOST_USES), whole_number(1, inviting.MOST_DAYS)
        parser.add_argument("--uses", type=uses, default=1, help="how many people may join by it")
        parser.add_argument(
            "--days", type=days, default=inviting.DEFAULT_DAYS, help="how long it works"
        )
        add_reason(parser)

    def handle(self, *args: Any, uses: int, days: int, reason: str, **options: Any) -> None:
        with unit_of_work():
            invitation = inviting.make(uses, days, None, reason)
            record(f"invitation --uses {uses} --days {days}", reason)
        address = settings.PUBLIC_URL or _DEFAULT_ADDRESS
        self.stdout.write(address + site_invitations.path_of(invitation))
        if not settings.PUBLIC_URL:
            self.stderr.write(
                f"CASINO_PUBLIC_URL is not set, so this link assumes {address}. If the site has "
                "another address, take the link from Invitations in the console."
            )
        if site_settings.read().joining == "outside":
            self.stderr.write("While the site has joining=outside, this link lets no one in.")
