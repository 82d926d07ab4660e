"""Makes and withdraws invitations to the site, and logs both."""

import secrets

from casino.accounts.models import SiteInvitation
from casino.console.models import LogEntry
from ledger import clock
from ledger.refusals import RefusedError, already
from tables.streams.casino import CASINO, CasinoStream, SiteInvitationWithdrawn
from tables.writing.unit import unit_of_work

DEFAULT_DAYS = 7
MOST_DAYS = 365
MOST_USES = 1000


def make(uses: int, days: int, actor: int | None, reason: str) -> SiteInvitation:
    now = clock.now()
    with unit_of_work():
        invitation = SiteInvitation.objects.create(
            # After a restore, a counter would give a lost invitation's id, and link, to a new one.
            id=secrets.token_hex(5),
            made_at=now,
            expires_at=now + days * clock.DAY,
            uses=uses,
            reason=reason,
        )
        _log(LogEntry.Kind.SITE_INVITATION_MADE, invitation, actor, reason)
    return invitation


def withdraw(invitation: SiteInvitation, actor: int | None, reason: str) -> None:
    """Withdraws an invitation by an event, so that the journal keeps it so through a restore."""
    with unit_of_work() as work:
        casino = work.lock(CasinoStream, CASINO)
        standing = SiteInvitation.objects.filter(pk=invitation.pk, withdrawn_at=None)
        if not standing.update(withdrawn_at=clock.now()):
            raise RefusedError(already("That invitation is already withdrawn."))
        work.run(casino, SiteInvitationWithdrawn(actor, "", invitation.pk))
        _log(LogEntry.Kind.SITE_INVITATION_WITHDRAWN, invitation, actor, reason)


def _log(kind: LogEntry.Kind, invitation: SiteInvitation, actor: int | None, reason: str) -> None:
    data = {"id": invitation.pk, "uses": invitation.uses, "expires_at": invitation.expires_at}
    LogEntry.objects.create(kind=kind, actor_id=actor, reason=reason, data=data)
