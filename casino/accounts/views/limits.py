"""Daily limits, breaks and self-exclusion."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from casino.accounts.forms.protection import BreakForm, LimitsForm
from casino.accounts.views import base
from ledger import clock
from ledger.refusals import unless_already_so
from ledger.wallets.events import LimitKind
from ledger.wallets.state import LOOSENING_DELAY, WalletState, limit_day
from ledger.wallets.stream import read_wallet_state
from tables.reading import reasons
from tables.writing import protection


@base.personal
def limits(request: HttpRequest) -> HttpResponse:
    player, form = base.player_of(request).pk, LimitsForm(request.POST)
    if request.method != "POST":
        return _page(request)
    if not form.is_valid():
        return _page(request, limits_form=form)
    sent: Any = {
        kind: cents
        for kind, cents in form.cleaned_data.items()
        if form.was_edited(kind) or (kind in request.POST and _waits_too_long(player, kind, cents))
    }
    with unless_already_so():
        protection.set_limits(player, sent, "player", player)
    messages.success(request, _("Your limits are saved."))
    return redirect("limits")


@base.personal
@base.remembers_player
def take_break(request: HttpRequest) -> HttpResponse:
    form = BreakForm(base.posted(request))
    if form.is_valid():
        duration = form.cleaned_data["days"] * clock.DAY
        protection.take_break(base.player_of(request).pk, duration)
    return _page(request, break_form=form) if form.errors else redirect("limits")


def _waits_too_long(player: int, kind: str, cents: int | None) -> bool:
    """Whether this change is already waiting, and for longer than any change should.

    That happens if the clock was ahead when it was saved. Saving it again starts a normal wait.
    """
    return any(
        (limit.kind, limit.setter, limit.value) == (kind, "player", cents)
        and limit.waits(clock.now() + LOOSENING_DELAY)
        for limit in read_wallet_state(player).terms.limits
    )


def _page(request: HttpRequest, **forms: Any) -> HttpResponse:
    wallet, now = read_wallet_state(base.player_of(request).pk), clock.now()
    terms = wallet.terms
    own: dict[str, Any] = {
        each.kind: each.value for each in terms.limits if each.setter == "player"
    }
    today = terms.day == limit_day(terms, now)
    context = {
        "limits_form": LimitsForm(initial=own),
        "break_form": BreakForm(),
        "gauges": [
            _gauge(wallet, "daily_stake", _("Staked today"), terms.day_staked if today else 0, now),
            _gauge(wallet, "daily_loss", _("Lost today"), -terms.day_net if today else 0, now),
        ],
    }
    return render(request, "accounts/limits.html", context | forms)


def _gauge(
    wallet: WalletState, kind: LimitKind, label: str, settled: int, now: int
) -> dict[str, Any]:
    of_kind = [limit for limit in wallet.terms.limits if limit.kind == kind]
    imposed = [limit.at(now) for limit in of_kind if limit.setter != "player"]
    return {
        "label": label,
        "used": max(0, settled + wallet.held),
        "limit": wallet.terms.limit(kind, now),
        "imposed": min((each for each in imposed if each is not None), default=None),
        "reasons": reasons.of_limit(wallet, kind, now),
        "pending": [each for each in of_kind if each.setter == "player" and each.waits(now)],
    }
