"""Stops a player on a break from starting afresh, as someone new, in the same browser.

A separate cookie lists who has played in the browser. It survives signing out and closing an
account.
"""

from collections.abc import Callable, Iterable

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _

from casino.serving.session_store import RENEWAL_INTERVAL
from casino.serving.sessions import session_player_id
from ledger import clock, sql
from ledger.wallets.state import WalletState
from ledger.wallets.stream import WalletStream
from tables.api import cookies
from tables.wording.times import moment

COOKIE = "played_here"
CODE = "excluded"
_PLAYERS_KEPT = 10
_COOKIE_SECONDS = 400 * 86_400  # Browsers keep no cookie for longer, so visits renew it.


def _players_here(request: HttpRequest) -> list[int]:
    return [int(each) for each in (request.get_signed_cookie(COOKIE, "") or "").split("-") if each]


def remember(request: HttpRequest, response: HttpResponseBase, players: Iterable[int]) -> None:
    latest = list(dict.fromkeys([*players, *_players_here(request)]))[:_PLAYERS_KEPT]
    if latest:
        response.set_signed_cookie(
            COOKIE,
            "-".join(map(str, latest)),
            max_age=_COOKIE_SECONDS,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )


class RenewCookieMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        is_recent = request.get_signed_cookie(COOKIE, None, max_age=RENEWAL_INTERVAL)
        if COOKIE not in response.cookies and not (is_recent and cookies.has_own(request, COOKIE)):
            remember(request, response, filter(None, [session_player_id(request)]))
        return response


def wallets_here(request: HttpRequest) -> list[WalletState]:
    """The wallets of those who have played in this browser."""
    wallets = WalletStream.load(_players_here(request), sql.Writes(), lock=False)
    return [wallet.state for wallet in wallets.values()]


def refuse_newcomer_during_break(earlier: list[WalletState]) -> None:
    until = max((wallet.terms.break_until for wallet in earlier), default=0)
    if until > clock.now():
        sentence = _(
            "Someone who played in this browser is on a break until %(until)s, "
            "so no new player can start here before then."
        )
        raise ValidationError(sentence % {"until": moment(until)}, CODE)
