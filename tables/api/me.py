"""The caller's own wallet: its balance, its limits and top-ups."""

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ledger import clock
from ledger.refusals import bad_input, unless_already_so
from ledger.wallets.events import LimitKind
from ledger.wallets.state import Terms, WalletState
from ledger.wallets.stream import SIDES, read_wallet_state
from tables.api import replies, shapes
from tables.api.base import body, caller
from tables.api.schema import described
from tables.reading import lobby
from tables.wording import stops
from tables.writing import admission, players, protection


def _me(request: Request, wallet: WalletState) -> Response:
    name = request.user.get_username()
    return Response(
        shapes.Me(id=wallet.player, name=name, balance=wallet.balance, held=wallet.held)
    )


def limits_of(terms: Terms) -> shapes.Limits:
    now = clock.now()
    pending = [
        shapes.PendingLimit(
            kind=limit.kind,
            setter="player" if limit.setter == "player" else "operator",
            by=SIDES[limit.setter],
            value=limit.value,
            effective_at=clock.iso(limit.effective_at),
        )
        for limit in terms.limits
        if limit.waits(now)
    ]
    stake, loss = terms.limit("daily_stake", now), terms.limit("daily_loss", now)
    return shapes.Limits(daily_stake=stake, daily_loss=loss, pending=pending)


class MeEndpoint(APIView):
    @described("get_me", shapes.Me)
    def get(self, request: Request) -> Response:
        """Your name and chips, in cents. `held` is staked, and is not in `balance`."""
        return _me(request, read_wallet_state(caller(request)))


class LimitsEndpoint(APIView):
    @described("get_limits", shapes.Limits)
    def get(self, request: Request) -> Response:
        """The daily limits in force, and changes that wait."""
        return Response(limits_of(read_wallet_state(caller(request)).terms))

    @described("set_limits", shapes.Limits, shapes.NewLimits)
    def put(self, request: Request) -> Response:
        """Tightening is immediate; loosening waits 48 hours."""
        sent, player = body(request, shapes.NewLimits), caller(request)
        admission.enforce_rate_limit(player)
        kinds: tuple[LimitKind, ...] = ("daily_stake", "daily_loss")
        values = {k: v for k in kinds if isinstance(v := getattr(sent, k), int | None)}
        with unless_already_so():
            protection.set_limits(player, values, "player", player)
        return self.get(request)


class TopUpEndpoint(APIView):
    @described("top_up", shapes.Me)
    def post(self, request: Request) -> Response:
        """Brings a player who is below the minimum bet back to 1,000 chips, once an hour."""
        return _me(request, players.top_up(caller(request)))


class StandingEndpoint(APIView):
    @described(
        "get_standing", shapes.Standing, query={"stake": "Cents; by default, the lowest bet"}
    )
    def get(self, request: Request) -> Response:
        """The errors that a stake and a top-up would get now. Null means that it is allowed."""
        wallet, now = read_wallet_state(caller(request)), clock.now()
        lowest = lobby.lowest_minimum_bet()
        typed = request.query_params.get("stake", "").strip() or str(lowest)
        if not (typed.isdecimal() and len(typed) < 16 and int(typed)):
            raise bad_input("stake must be a whole number of cents, above 0")
        stake, top_up = (
            stops.of_stake(wallet, int(typed), now),
            stops.of_top_up(wallet, lowest, now),
        )
        return Response(
            {"stake": stake and replies.error(stake), "top_up": top_up and replies.error(top_up)}
        )
