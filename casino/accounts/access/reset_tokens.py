"""The tokens of one-time links into an account."""

from typing import Any

from django.contrib.auth.tokens import PasswordResetTokenGenerator

from tables.models import Casino


class ResetTokens(PasswordResetTokenGenerator):
    """Tokens that a restore ends. It could bring back an old password, and so a spent link."""

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        restore = Casino.objects.values_list("last_restore", flat=True).first()
        # A site that was never restored adds nothing, so its links outlast an upgrade.
        return super()._make_hash_value(user, timestamp) + (f" {restore}" if restore else "")
