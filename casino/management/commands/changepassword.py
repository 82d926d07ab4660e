import getpass
from typing import Any

from django.contrib.auth.management.commands import changepassword

from casino.accounts.access import sign_ins
from ledger.models import Player


class Command(changepassword.Command):
    help = "Gives an account a new password, ends its sessions and revokes its API tokens."

    def handle(self, *args: Any, **options: Any) -> str:
        done = super().handle(*args, **options)
        sign_ins.end_sessions_and_tokens(
            Player.objects.named(options["username"] or getpass.getuser()).get()
        )
        return f"{done}. Their sessions have ended, and their API tokens are revoked."
