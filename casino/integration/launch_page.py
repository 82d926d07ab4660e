"""The page behind a launch link. A GET changes nothing, since chat programs fetch links to preview
them. The page's script then posts its form, which signs the browser in.
"""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_http_methods

from casino.accounts.access import sign_ins
from casino.accounts.views import base
from casino.integration import launches
from casino.integration.models import Launch


# A copy of the post may arrive after the first has signed the browser in and replaced its CSRF
# token. So the token is checked further down, only where someone is about to be signed in.
@csrf_exempt
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@base.remembers_player
def launch(request: HttpRequest, link: str) -> HttpResponseBase:
    found = launches.find(link)
    if found is None:
        return _spent(request)
    is_here = request.user == found.token.player
    if is_here and request.method == "POST":
        launches.use(found, _browser(request))
        return redirect("table", found.table)
    if not launches.is_usable(found, _browser(request)):
        return redirect("table", found.table) if is_here else _spent(request)
    visitor = base.visitor_of(request)
    # A guest has no password to come back with, so they must agree to give up their chips.
    must_confirm = bool(visitor and visitor.is_guest)
    if request.method == "POST" and (not must_confirm or "confirm" in request.POST):
        return _sign_in(request, found)
    return render(request, "integration/launch.html", {"must_confirm": must_confirm})


@csrf_protect
def _sign_in(request: HttpRequest, found: Launch) -> HttpResponse:
    if not launches.use(found, _browser(request)):
        return _spent(request)
    earlier = base.visitor_of(request)
    sign_ins.sign_in(request, found.token.player)
    if earlier:
        messages.info(request, _("You are now playing as %(name)s.") % {"name": request.user})
    return redirect("table", found.table)


def _browser(request: HttpRequest) -> str:
    return str(request.META.get("CSRF_COOKIE", ""))


def _spent(request: HttpRequest) -> HttpResponse:
    reason = _("This link was already used, or is too old. Get a new one where you got this one.")
    return render(request, "accounts/refusal.html", {"reason": reason}, status=410)
