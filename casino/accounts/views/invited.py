"""The page that the link of an invitation to the site opens."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from casino.accounts.access import joining, site_invitations
from casino.accounts.views import base


@never_cache
def welcome(request: HttpRequest, secret: str) -> HttpResponse:
    """Only sets a cookie, so a chat program that fetches the link for a preview spends no use."""
    if request.user.is_authenticated:
        return redirect("lobby")
    invitation = site_invitations.find(secret)
    if invitation is None:
        reason = _("This invitation is not valid. Check that you have the whole link.")
        return base.how_to_join(request, reason, status=404)
    if invitation.state != "working":
        return base.how_to_join(request, joining.why_not_working(invitation), status=410)
    # The page offers what this browser may do once it has the cookie.
    request.COOKIES[site_invitations.COOKIE] = secret
    try:
        joining.check(request)
    except joining.MayNotJoinError as error:
        return base.how_to_join(request, str(error))
    response = render(request, "accounts/invited.html")
    site_invitations.remember(response, invitation)
    return response
