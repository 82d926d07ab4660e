"""Decides whether a visitor may become a player.

The operator's API and the command line do not ask, because they act for the site's owner.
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
    """Its argument is a sentence for the visitor."""


def check(request: HttpRequest) -> None:
    """Raises what `admit` would, but spends nothing."""
    _require(request, site_settings.read(), _is_working)


def admit(request: HttpRequest) -> SiteInvitation | None:
    """Returns the invitation that it spent, if any. Call it in the unit that makes the player."""
    return _require(request, site_settings.read(), site_invitations.spend)


def why_not_join(request: HttpRequest) -> str:
    """It is empty for a player, or for a visitor who may become one."""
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
    # Their product hands out their chips, so signing out must not be a way to get free ones.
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
    # One that still looks as if it works has just lost its last use in a race.
    return gettext("This invitation has been used up. Ask for a new one.")
