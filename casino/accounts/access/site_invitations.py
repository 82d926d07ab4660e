"""The link of an invitation to the site, the cookie that remembers it, and its uses.

The link's secret follows from the site's key, so the console can show it again although no row or
backup holds it. It is a long run of hex digits, which the log's filter hides.
"""

from django.db.models import F
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from casino.accounts.models import SiteInvitation
from ledger import clock
from tables.api import cookies

COOKIE = "site_invitation"
_SIGNATURE_DIGITS = 24


def secret_of(invitation_id: str) -> str:
    signature = salted_hmac("site invitation", invitation_id, algorithm="sha256").hexdigest()
    return invitation_id + signature[:_SIGNATURE_DIGITS]


def path_of(invitation: SiteInvitation) -> str:
    return reverse("site_invitation", args=[secret_of(invitation.pk)])


def find(secret: str) -> SiteInvitation | None:
    """The invitation with that secret, even if it no longer works."""
    invitation_id = secret.lower()[:-_SIGNATURE_DIGITS]
    if secret.isalnum() and constant_time_compare(secret.lower(), secret_of(invitation_id)):
        return SiteInvitation.objects.filter(pk=invitation_id).first()
    return None


def held_by(request: HttpRequest) -> SiteInvitation | None:
    return find(request.COOKIES.get(COOKIE, ""))


def remember(response: HttpResponseBase, invitation: SiteInvitation) -> None:
    seconds = (invitation.expires_at - clock.now()) // clock.SECOND
    cookies.set_private(response, COOKIE, secret_of(invitation.pk), seconds)


def spend(invitation: SiteInvitation) -> bool:
    """Takes a use if one is left. One statement checks and counts, so no race can overspend."""
    working = SiteInvitation.objects.filter(
        pk=invitation.pk, withdrawn_at=None, used__lt=F("uses"), expires_at__gt=clock.now()
    )
    return bool(working.update(used=F("used") + 1))
