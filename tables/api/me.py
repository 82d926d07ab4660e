"""The caller's own wallet."""

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ledger import clock
from ledger.wallets import cashier, protection
from ledger.wallets.events import LimitKind
from ledger.wallets.state import WalletState
from ledger.wallets.stream import read_wallet_state
from tables.api import shapes
from tables.api.base import body, caller
from tables.api.schema import described
from tables.reading import lobby
from tables.writing import admission


def _me(request: Request, wallet: WalletState) -> Response:
    name = request.user.get_username()
    return Response(
        shapes.Me(id=wallet.player, name=name, balance=wallet.balance, held=wallet.held)
    )


def _limits(wallet: WalletState) -> Response:
    now, terms = clock.now(), wallet.terms
    pending = [
        shapes.PendingLimit(
            kind=limit.kind,
            setter=limit.setter,
            value=limit.value,
            effective_at=clock.iso(limit.effective_at),
        )
        for limit in terms.limits
        if limit.waits(now)
    ]
    stake, loss = terms.limit("daily_stake", now), terms.limit("daily_loss", now)
    return Response(shapes.Limits(daily_stake=stake, daily_loss=loss, pending=pending))


class MeEndpoint(APIView):
    @described("me", shapes.Me)
    def get(self, request: Request) -> Response:
        """Your name and chips, in cents. `held` is staked, and is not in `balance`."""
        return _me(request, read_wallet_state(caller(request)))


class LimitsEndpoint(APIView):
    @described("limits", shapes.Limits)
    def get(self, request: Request) -> Response:
        """The daily limits in force, and changes that wait."""
        return _limits(read_wallet_state(caller(request)))

    @described("set_limits", shapes.Limits, shapes.NewLimits)
    def put(self, request: Request) -> Response:
        """Tightening is immediate; loosening waits 48 hours."""
        sent, player = body(request, shapes.NewLimits), caller(request)
        admission.enforce_rate_limit(player)
        kinds: tuple[LimitKind, ...] = ("daily_stake", "daily_loss")
        values = {k: v for k in kinds if isinstance(v := getattr(sent, k), int | None)}
        return _limits(protection.set_limits(player, values, "player", player))


class TopUpEndpoint(APIView):
    @described("top_up", shapes.Me)
    def post(self, request: Request) -> Response:
        """Brings a player who is below the minimum bet back to 1,000 chips, once an hour."""
        return _me(request, cashier.top_up(caller(request), lobby.lowest_minimum_bet()))
