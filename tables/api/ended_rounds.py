"""Ended rounds."""

from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ledger import clock
from tables.api import shapes
from tables.api.base import caller, next_page
from tables.api.schema import WATCH, described
from tables.reading import access, history, stored_rounds


class RoundsEndpoint(APIView):
    @described("list_rounds", shapes.History, query={"before": "The round that this page follows"})
    def get(self, request: Request) -> Response:
        """Your ended rounds, newest first."""
        seats = history.seats_of(caller(request))
        if edge := request.query_params.get("before"):
            seats = history.before(seats, edge)
        page = history.first_page(seats)
        results = [
            {
                "id": seat.round_id,
                "table": seat.table,
                "room": seat.book or None,
                "number": seat.number,
                "ended_at": clock.iso(seat.ended_at),
                "status": "voided" if seat.voided else "settled",
                "bet": seat.bet,
                "staked": seat.staked,
                "net": seat.net,
                "outcomes": history.outcome_names(seat.outcomes),
            }
            for seat in page.rows
        ]
        more = page.next and next_page(request, before=page.next)
        return Response({"results": results, "next": more})


class RoundEndpoint(APIView):
    permission_classes = [AllowAny]

    @described("get_round", shapes.RoundRecord, query={"key": "The key of a share link"} | WATCH)
    def get(self, request: Request, round: str) -> Response:
        """An ended round with its proof, as `casino verify` reads it."""
        return Response(stored_rounds.record_of(access.visible_round(round, request)))
