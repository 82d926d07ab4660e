"""Makes daily limits follow the browser, so that starting afresh as someone new escapes none."""

from collections.abc import Iterator
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ledger import clock
from ledger.wallets import commands, events
from ledger.wallets.state import WalletState, limit_day
from tables.reading import lobby
from tables.wording import stops
from tables.wording.times import moment
from tables.writing import protection

CODE = "limit_reached"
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
    """A limit too low for any bet is only passed on, or it would close the browser for ever."""
    for limit in _limits_of(earlier, clock.now()):
        bet = lobby.lowest_minimum_bet()
        if limit.left_today < bet and (limit.tomorrow is None or limit.tomorrow >= bet):
            sentence = _(
                "Someone who played in this browser has reached their %(limit)s, "
                "so no new player can start here before %(until)s."
            )
            values = {"limit": _NAMES[limit.kind], "until": moment(limit.midnight)}
            raise ValidationError(sentence % values, CODE)


def pass_on(earlier: list[WalletState], newcomer: int) -> None:
    """Gives the newcomer what is left of the strictest limits today, and all of them tomorrow."""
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
        for kind, room in wallet.rooms(now, limit_day(terms, now)).items():
            # Winnings add to what a loss limit allows, but only for the player who won them.
            left = max(0, min(room, terms.limit(kind, now) or 0))
            yield _Limit(kind, left, midnight, terms.limit(kind, midnight))
