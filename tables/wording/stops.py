"""Says which limit, break or wait stops a player, and until when.

The game knows only that a stake is not allowed. The details are worked out here, after a refusal,
so an accepted command pays nothing for them.
"""

from datetime import date, timedelta

from django.utils.functional import lazy

from ledger import clock
from ledger.refusals import Code, Refusal, gettext_noop
from ledger.wallets.decide import TOP_UP_INTERVAL, top_up_objection
from ledger.wallets.events import LimitKind
from ledger.wallets.state import Terms, WalletState, limit_day
from ledger.wallets.stream import holder_of
from tables.streams import money
from tables.wording.amounts import chips
from tables.wording.times import moment

# Amounts and times are worded lazily, because the writer makes refusals without knowing the
# player's language.
_chips, _moment = lazy(chips, str), lazy(moment, str)

_SUSPENDED = gettext_noop("The casino has suspended your account, so you cannot bet.")
_ON_A_BREAK = gettext_noop(
    "You are on a break until %(until)s. You can finish an open round, but not bet."
)
_NEXT_TOP_UP = gettext_noop("You are out of chips. Your next top-up is ready on %(until)s.")
_LIMIT_UNTIL = {
    "daily_stake": gettext_noop(
        "Your daily stake limit of %(limit)s leaves you %(left)s to stake until %(until)s."
    ),
    "daily_loss": gettext_noop(
        "Your daily loss limit of %(limit)s leaves you %(left)s to stake until %(until)s."
    ),
}
_LIMIT = {
    "daily_stake": gettext_noop(
        "Your daily stake limit of %(limit)s leaves you %(left)s to stake."
    ),
    "daily_loss": gettext_noop("Your daily loss limit of %(limit)s leaves you %(left)s to stake."),
}


def explained(refusal: Refusal, wallet: WalletState, now: int) -> Refusal:
    """The same refusal with its details, if it is for a limit, a break or a suspension."""
    if refusal.code == "limit_reached":
        return _over_limit(wallet, now)
    if refusal.code != "excluded" or wallet.terms.closed:
        return refusal
    if wallet.terms.suspended:
        return _stop("excluded", "suspension", _SUSPENDED, None)
    return _stop("excluded", "break", _ON_A_BREAK, wallet.terms.break_until)


def of_stake(wallet: WalletState, cents: int, now: int) -> Refusal | None:
    """The refusal that a stake of this size would get, if any."""
    refusal = money.funds(wallet, now).objection(cents)
    return refusal and explained(refusal, wallet, now)


def of_top_up(wallet: WalletState, minimum_bet: int, now: int) -> Refusal | None:
    """The refusal that a top-up would get, if any."""
    objection = top_up_objection(wallet, holder_of(wallet.player), minimum_bet, now)
    return declined_top_up(objection, wallet, now) if objection else None


def declined_top_up(refusal: Refusal, wallet: WalletState, now: int) -> Refusal:
    if refusal.code == "rate_limited":
        due = wallet.terms.topped_up_at + TOP_UP_INTERVAL
        return _stop(refusal.code, "top_up", _NEXT_TOP_UP, due)
    if refusal.code == "forbidden":
        return _stop(refusal.code, "outside", refusal.sentence, None)
    return explained(refusal, wallet, now)


def next_day(terms: Terms, now: int) -> int:
    """The moment at which the daily limits start afresh."""
    return clock.midnight(date.fromisoformat(limit_day(terms, now)) + timedelta(days=1))


def _over_limit(wallet: WalletState, now: int) -> Refusal:
    headroom = wallet.headroom(now, limit_day(wallet.terms, now))
    kind = min(headroom, key=headroom.__getitem__)
    limit, left = wallet.terms.limit(kind, now) or 0, max(headroom[kind], 0)
    until = _eases_at(wallet.terms, kind, left, now)
    sentence = (_LIMIT_UNTIL if until else _LIMIT)[kind]
    return _stop("limit_reached", kind, sentence, until, limit=_chips(limit), left=_chips(left))


def _eases_at(terms: Terms, kind: LimitKind, left: int, now: int) -> int | None:
    """When the limit will next allow more than `left`. None if no day would be enough."""
    midnight, in_force = next_day(terms, now), terms.limit(kind, now) or 0
    rises = [each.effective_at for each in terms.limits if each.kind == kind and each.waits(now)]
    for at in sorted([midnight, *rises]):
        later = terms.limit(kind, at)
        if later is None or later > (left if at >= midnight else in_force):
            return at
    return None


def _stop(code: Code, reason: str, sentence: str, until: int | None, **values: object) -> Refusal:
    if until:
        values["until"] = _moment(until)
    details = {"reason": reason, "until": clock.iso(until) if until else None}
    return Refusal(code, sentence, values, details=details)
