from typing import Any

from django.contrib.auth.management.commands import createsuperuser
from django.core.management.base import CommandParser

from casino.management.recording import add_reason, record
from ledger.models import Player


class Command(createsuperuser.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add_reason(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        newest = Player.objects.filter(is_staff=True, is_superuser=True).latest("id")
        record("createsuperuser", options["reason"], player=newest)
