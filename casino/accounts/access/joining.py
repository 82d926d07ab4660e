"""Decides whether a visitor may become a player.

The operator's API and the command line skip this check, because they act for the site's owner.
"""

from collections.abc import Callable
from functools import cache

from django.db import Error
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from casino import site_settings
from casino.accounts.access import earlier_players, site_invitations
from casino.accounts.models import SiteInvitation
from casino.site_settings import SiteSettings

_ONLY_OUTSIDE = _("To play here, start from the site or app that this casino belongs to.")
_CAME_FROM_OUTSIDE = _(
    "This browser has played here through another site or app. Start from there to play again."
)
_ONLY_INVITED = _("New players join by invitation. If you have one, open its link first.")


class MayNotJoinError(Exception):
    """The visitor may not become a player. The error's text is a sentence that tells them why."""


def check(request: HttpRequest) -> None:
    """Raises MayNotJoinError if `admit` would, but spends no invitation."""
    _require(request, site_settings.read(), _is_working)


def admit(request: HttpRequest) -> SiteInvitation | None:
    """Lets a visitor join, in the unit that makes the player. Returns any invitation spent."""
    return _require(request, site_settings.read(), site_invitations.spend)


def why_not_join(request: HttpRequest) -> str:
    """Why the visitor may not become a player. It is empty if they may, or already are one."""
    try:
        if not request.user.is_authenticated:
            _require(request, site_settings.current(), _is_working)
    except MayNotJoinError as error:
        return str(error)
    except Error:
        pass  # An error page must still show while the database is away.
    return ""


def for_templates(request: HttpRequest) -> dict[str, Callable[[], str]]:
    """A context processor. The answer is worked out once, and only for a page that asks."""
    return {"why_not_join": cache(lambda: why_not_join(request))}


def _require(
    request: HttpRequest, site: SiteSettings, accept: Callable[[SiteInvitation], bool]
) -> SiteInvitation | None:
    if site.joining == "outside":
        raise MayNotJoinError(_ONLY_OUTSIDE)
    invitation = site_invitations.held_by(request)
    if invitation and accept(invitation):
        return invitation
    if site.joining == "invitation":
        raise MayNotJoinError(why_not_working(invitation) if invitation else _ONLY_INVITED)
    # An outside player's chips come from their product, so signing out must not be a way to get
    # free ones.
    if earlier_players.has_outside_player(request):
        raise MayNotJoinError(_CAME_FROM_OUTSIDE)
    return None


def _is_working(invitation: SiteInvitation) -> bool:
    return invitation.state == "working"


def why_not_working(invitation: SiteInvitation) -> str:
    if invitation.state == "withdrawn":
        return gettext("This invitation was withdrawn. Ask for a new one.")
    if invitation.state == "expired":
        return gettext("This invitation has expired. Ask for a new one.")
    # An invitation whose state is still "working" has just lost its last use in a race.
    return gettext("This invitation has been used up. Ask for a new one.")
