import getpass
from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.core.management.base import CommandParser

from casino.accounts.access import sign_ins
from casino.management.recording import add_reason, record
from ledger.models import Player


class Command(changepassword.Command):
    help = "Gives an account a new password, ends its sessions and revokes its API tokens."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add_reason(parser)

    def handle(self, *args: Any, **options: Any) -> str:
        done = super().handle(*args, **options)
        player = Player.objects.named(options["username"] or getpass.getuser()).get()
        sign_ins.end_sessions_and_tokens(player)
        record("changepassword", options["reason"], player=player)
        return f"{done}. Their sessions have ended, and their API tokens are revoked."
