"""Gives an outside player a session: an API token, and a link that signs one browser in."""

import secrets
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_http_methods

from casino.accounts.access import sign_ins
from casino.accounts.views import base
from casino.console.models import LogEntry
from casino.integration.models import ApiKey, Launch
from casino.integration.players import still_open
from casino.serving.cookies import is_for_a_frame
from casino.website.rooms.entering import to_table_or_room
from ledger import clock
from ledger.models import Player
from ledger.refusals import bad_input
from tables.models import ApiToken
from tables.writing.players import issue_token, token_digest

TOKEN_LIFE = 30 * clock.DAY
LINK_LIFE = 10 * clock.MINUTE
# A reload can lose the response that signed a browser in, so that one browser may use the link
# again for this long.
REPEAT_WITHIN = clock.MINUTE
SESSIONS_KEPT = 10


class Secrets(NamedTuple):
    token: str | None
    link: str
    link_expires_at: int


def tidy_language(typed: str) -> str:
    """The site's language for a tag such as `fr-CA`."""
    try:
        return translation.get_supported_language_variant(typed.strip().lower().replace("_", "-"))
    except LookupError:
        known = ", ".join(code for code, _name in settings.LANGUAGES)
        raise bad_input(f"the site has no language {typed!r}; it has {known}") from None


def tidy_return_url(typed: str) -> str:
    """Checks the address by hand, as Django's URLValidator refuses a host with no dot."""
    url = typed.strip()
    with suppress(ValueError):
        parts = urlsplit(url)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        # With a user or a backslash, a browser may go to another host than the link names.
        if is_whole and url.isprintable() and not set(parts.netloc) & set("@\\ "):
            return url
    raise bad_input("return_url must be a whole http or https address, with no user or password")


def give_session(
    player: Player,
    table: str,
    key: ApiKey,
    *,
    room: str = "",
    language: str = "",
    return_url: str = "",
    waits_for_click: bool = False,
    tell_token: bool = True,
) -> Secrets:
    link, now = secrets.token_hex(20), clock.now()
    with still_open(player):
        # Sessions whose token was never told are counted separately, so they never displace a token
        # in use.
        given = player.tokens.filter(launch__token_is_told=tell_token).order_by("-id")
        oldest = list(given.values_list("id", flat=True)[SESSIONS_KEPT - 1 :])
        ApiToken.objects.filter(id__in=oldest).delete()
        token = issue_token(player, key.name[:60], now + TOKEN_LIFE)
        Launch.objects.create(
            token=ApiToken.objects.get(digest=token_digest(token)),
            key=key,
            digest=token_digest(link),
            table=table,
            room=room,
            language=language,
            return_url=return_url,
            waits_for_click=waits_for_click,
            token_is_told=tell_token,
            created_at=now,
        )
        LogEntry.objects.create(
            kind=LogEntry.Kind.SESSION_GIVEN, actor_id=key.pk, subject_id=player.pk
        )
    return Secrets(token if tell_token else None, link, now + LINK_LIFE)


def find(link: str) -> Launch | None:
    """The link's row, even if it is used or too old."""
    return Launch.objects.select_related("token__player").filter(digest=token_digest(link)).first()


def _usable_by(browser: str) -> Q:
    now = clock.now()
    # A link that is dated ahead was made before the clock went back, and must not live longer.
    is_fresh = Q(created_at__range=(now - LINK_LIFE, now + clock.MINUTE), key__revoked_at=None)
    is_repeat = Q(used_by=token_digest(browser), used_at__gt=now - REPEAT_WITHIN)
    return is_fresh & (Q(used_at=None) | is_repeat)


def is_usable(launch: Launch, browser: str) -> bool:
    """Whether this browser may use the link. `browser` is a secret that no other browser has."""
    return Launch.objects.filter(_usable_by(browser), pk=launch.pk).exists()


def use(launch: Launch, browser: str) -> bool:
    """Uses the link up. Of browsers that race for it, exactly one gets True."""
    unused = Launch.objects.filter(pk=launch.pk, used_at=None)
    unused.update(used_at=clock.now(), used_by=token_digest(browser))
    return is_usable(launch, browser)


# A copy of the post may arrive after the first has signed the browser in and replaced its CSRF
# token. So the token is checked further down, only where someone is about to be signed in.
@csrf_exempt
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@base.remembers_player
def launch(request: HttpRequest, link: str) -> HttpResponseBase:
    found = find(link)
    if found is None:
        return base.spent_link(request)
    if found.language:
        translation.activate(found.language)
    is_here = request.user == found.token.player
    if is_here and request.method == "POST" and use(found, _browser(request)):
        return _seat(request, found)
    if not is_usable(found, _browser(request)):
        return _lead_in(found) if is_here else base.spent_link(request)
    visitor = base.visitor_of(request)
    # A guest has no password to come back with, so they must agree to give up their chips.
    must_confirm = bool(visitor and visitor.is_guest)
    if request.method == "POST" and (not must_confirm or "confirm" in request.POST):
        return _sign_in(request, found)
    context = {
        "must_confirm": must_confirm,
        "sends_itself": not (must_confirm or found.waits_for_click),
        "is_framed": is_for_a_frame(request),
    }
    return render(request, "integration/launch.html", context)


@csrf_protect
def _sign_in(request: HttpRequest, found: Launch) -> HttpResponse:
    if not use(found, _browser(request)):
        return base.spent_link(request)
    earlier = base.visitor_of(request)
    sign_ins.sign_in(request, found.token.player)
    if earlier:
        messages.info(request, _("You are now playing as %(name)s.") % {"name": request.user})
    return _seat(request, found)


def _seat(request: HttpRequest, found: Launch) -> HttpResponse:
    """Leads to the table. The session keeps the ways back to it and to the product, for pages."""
    request.session["launch"] = {
        "table": found.table,
        "room": found.room,
        "return_url": found.return_url,
        "return_host": urlsplit(found.return_url).hostname,
    }
    response = _lead_in(found)
    if found.language:
        response.set_cookie(
            settings.LANGUAGE_COOKIE_NAME,
            found.language,
            max_age=settings.LANGUAGE_COOKIE_AGE,
            secure=settings.LANGUAGE_COOKIE_SECURE,
        )
    return response


def _lead_in(found: Launch) -> HttpResponse:
    if found.room:
        return to_table_or_room(found.room, found.token.player_id)
    return redirect("table", found.table)


def _browser(request: HttpRequest) -> str:
    return str(request.META.get("CSRF_COOKIE", ""))
