"""A player's daily limits, break and suspension."""

from datetime import datetime
from typing import Annotated, TypedDict, get_args

from msgspec import UNSET, Meta, UnsetType
from rest_framework.request import Request
from rest_framework.response import Response

from casino.accounts.forms.protection import LONGEST_BREAK_DAYS
from casino.console.access import looks
from casino.console.queries.wallets import limits_asked
from casino.integration import players
from casino.integration.api.base import OperatorEndpoint
from casino.integration.api.floor.parameters import Change, Reason, Reasoned
from ledger import clock
from ledger.refusals import bad_input, unless_already_so
from ledger.wallets.events import LimitKind, Setter
from ledger.wallets.state import Terms
from ledger.wallets.stream import SIDES, Side, read_wallet_state
from tables.api import shapes
from tables.api.base import body
from tables.api.me import limits_of
from tables.api.schema import described
from tables.writing import protection


class LimitsChange(Change):
    """A limit that is left out stays as it is; null removes it."""

    daily_stake: shapes.Cents | UnsetType | None = UNSET
    daily_loss: shapes.Cents | UnsetType | None = UNSET


class SuspendedChange(Change):
    suspended: bool


class NewBreak(Reasoned, kw_only=True):
    """A break can only grow, so it overwrites nothing, and `seen` is not compared."""

    until: Annotated[datetime, Meta(tz=True)]
    reason: Reason = "None given"
    seen: int | None = None


class AskedLimits(TypedDict):
    """What one side last set, even if it is not yet in force."""

    daily_stake: int | None
    daily_loss: int | None


class Protection(TypedDict):
    """`set_by_operator` is what keys set through this API."""

    revision: int
    suspended: bool
    suspended_by: list[Side]
    break_until: shapes.Moment | None
    in_force: shapes.Limits
    set_by_operator: AskedLimits
    set_by_staff: AskedLimits
    set_by_player: AskedLimits


def _asked(terms: Terms, setter: Setter) -> AskedLimits:
    asked = limits_asked(terms, setter)
    return AskedLimits(daily_stake=asked["daily_stake"], daily_loss=asked["daily_loss"])


class _OnePlayer(OperatorEndpoint):
    def answer(self, player: int) -> Response:
        looks.record(self.key.account, looks.What.PAGE, [player])
        # The revision is read first. If a change falls between the two, the caller then counts as
        # not having seen it.
        revision, terms = protection.revision(player), read_wallet_state(player).terms
        on_a_break = clock.now() < terms.break_until
        return Response(
            Protection(
                revision=revision,
                suspended=terms.suspended,
                suspended_by=[SIDES[setter] for setter in terms.suspended_by],
                break_until=clock.iso(terms.break_until) if on_a_break else None,
                in_force=limits_of(terms),
                set_by_operator=_asked(terms, "key"),
                set_by_staff=_asked(terms, "operator"),
                set_by_player=_asked(terms, "player"),
            )
        )


class ProtectionEndpoint(_OnePlayer):
    scope = "protection:read"

    @described("get_protection", Protection)
    def get(self, request: Request, outside_id: str) -> Response:
        """A player's limits, break and suspension."""
        return self.answer(players.find(outside_id).pk)


class LimitsEndpoint(_OnePlayer):
    scope = "protection:write"

    @described("set_player_limits", Protection, LimitsChange)
    def put(self, request: Request, outside_id: str) -> Response:
        """Sets your own limits. Tightening is immediate; loosening waits 48 hours."""
        sent, player = body(request, LimitsChange), players.find(outside_id).pk
        values = {k: v for k in get_args(LimitKind) if (v := getattr(sent, k)) is not UNSET}
        with unless_already_so():
            protection.set_limits(player, values, "key", self.actor, sent.reason, sent.seen)
        return self.answer(player)


class BreakEndpoint(_OnePlayer):
    scope = "protection:write"

    @described("set_player_break", Protection, NewBreak)
    def put(self, request: Request, outside_id: str) -> Response:
        """Starts or lengthens a break. Nothing can shorten one, so an earlier end is ignored."""
        sent, player = body(request, NewBreak), players.find(outside_id)
        until = clock.from_datetime(sent.until)
        if not 0 < until - clock.now() <= LONGEST_BREAK_DAYS * clock.DAY:
            raise bad_input("until must be in the future, and at most 5 years away")
        with unless_already_so():
            players.start_break(player, until, self.actor, sent.reason)
        return self.answer(player.pk)


class SuspendedEndpoint(_OnePlayer):
    scope = "protection:write"

    @described("set_player_suspended", Protection, SuspendedChange)
    def put(self, request: Request, outside_id: str) -> Response:
        """Suspends a player, or lifts your own suspension. Staff's, and a break, still hold."""
        sent, player = body(request, SuspendedChange), players.find(outside_id).pk
        with unless_already_so():
            protection.set_suspended(
                player, sent.suspended, self.actor, sent.reason, "key", sent.seen
            )
        return self.answer(player)
