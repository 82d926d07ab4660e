"""Makes breaks and daily limits follow the browser, so that starting afresh escapes neither.

A separate cookie lists who has played in the browser. It survives signing out and closing an
account.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from casino.serving.sessions import RENEWAL_INTERVAL, session_player_id
from ledger import clock, sql
from ledger.models import Player
from ledger.wallets import commands, events
from ledger.wallets.state import WalletState, limit_day
from ledger.wallets.stream import WalletStream
from tables.api import cookies
from tables.reading import lobby
from tables.wording import stops
from tables.wording.times import moment
from tables.writing import protection

COOKIE = "played_here"
BREAK_CODE = "excluded"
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


class RenewCookieMiddleware(MiddlewareMixin):
    """Sets the cookie again once a day, so that it does not expire while the browser is in use."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        is_recent = request.get_signed_cookie(COOKIE, None, max_age=RENEWAL_INTERVAL)
        if COOKIE not in response.cookies and not (is_recent and cookies.has_own(request, COOKIE)):
            remember(request, response, filter(None, [session_player_id(request)]))
        return response


def wallets_here(request: HttpRequest) -> list[WalletState]:
    """The wallets of those who have played in this browser."""
    wallets = WalletStream.load(_players_here(request), sql.Writes(), lock=False)
    return [wallet.state for wallet in wallets.values()]


def has_outside_player(request: HttpRequest) -> bool:
    """Whether another product's player, whose account is still open, has played in this browser."""
    here = _players_here(request)
    return (
        bool(here) and Player.objects.filter(pk__in=here, is_outside=True, is_active=True).exists()
    )


def refuse_newcomer_during_break(earlier: list[WalletState]) -> None:
    until = max((wallet.terms.break_until for wallet in earlier), default=0)
    if until > clock.now():
        sentence = _(
            "Someone who played in this browser is on a break until %(until)s, "
            "so no new player can start here before then."
        )
        raise ValidationError(sentence % {"until": moment(until)}, BREAK_CODE)


LIMIT_CODE = "limit_reached"
_REASON = "Carried over from an earlier player in the same browser."
_NAMES = {
    "daily_stake": gettext_lazy("daily stake limit"),
    "daily_loss": gettext_lazy("daily loss limit"),
}


class _Limit(NamedTuple):
    kind: events.LimitKind
    left_today: int
    midnight: int
    tomorrow: int | None


def refuse_newcomer_if_reached(earlier: list[WalletState]) -> None:
    """Refuses until midnight if an earlier player's limit leaves too little for a bet today.

    A limit that allows no bet tomorrow either does not refuse, or no one could ever start in this
    browser again. The newcomer inherits it instead.
    """
    for limit in _limits_of(earlier, clock.now()):
        bet = lobby.lowest_minimum_bet()
        if limit.left_today < bet and (limit.tomorrow is None or limit.tomorrow >= bet):
            sentence = _(
                "Someone who played in this browser has reached their %(limit)s, "
                "so no new player can start here before %(until)s."
            )
            values = {"limit": _NAMES[limit.kind], "until": moment(limit.midnight)}
            raise ValidationError(sentence % values, LIMIT_CODE)


def pass_limits_on(earlier: list[WalletState], newcomer: int) -> None:
    """Gives the newcomer the strictest limits: what is left of them today, and in full later."""
    now = clock.now()
    limits = list(_limits_of(earlier, now))
    for kind in sorted({limit.kind for limit in limits}):
        alike = [limit for limit in limits if limit.kind == kind]
        today = min(each.left_today for each in alike)
        midnight = max(each.midnight for each in alike)
        later = min((each.tomorrow for each in alike if each.tomorrow is not None), default=None)
        protection.change(newcomer, commands.InheritLimit(kind, today, midnight, later, _REASON))


def _limits_of(wallets: list[WalletState], now: int) -> Iterator[_Limit]:
    for wallet in wallets:
        terms, midnight = wallet.terms, stops.next_day(wallet.terms, now)
        for kind, headroom in wallet.headroom(now, limit_day(terms, now)).items():
            # Winnings add to what a loss limit allows, but only for the player who won them.
            left = max(0, min(headroom, terms.limit(kind, now) or 0))
            yield _Limit(kind, left, midnight, terms.limit(kind, midnight))
