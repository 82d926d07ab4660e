from argparse import ArgumentParser
from typing import Any

from casino.management.base import CasinoCommand, unusable
from casino.management.installation import require_data_folder
from casino.management.recording import add_reason, record
from tables.models import Casino
from tables.streams.casino import CASINO
from tables.writing import dealing, operating
from tables.writing.floor import Directives


class Command(CasinoCommand):
    help = "Replaces a lost dealing key. Open rounds are voided and refunded, and stay unprovable."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_reason(parser, "The dealing key was lost")

    def handle(self, *args: Any, reason: str, **options: Any) -> None:
        require_data_folder()
        try:
            dealing.dealer_for(Directives.read().key)
        except dealing.DealingKeyError:
            record("replace-key", reason, stream=CASINO, version=Casino.objects.get().version + 1)
            operating.replace_key(reason)
        else:
            raise unusable("The dealing key is in place. To retire it, move it away first.")
        self.stdout.write("The new dealing key is in use. Back it up, and restart every process.")
