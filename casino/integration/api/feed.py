"""The endpoint from which a key reads the feed."""

from msgspec import Raw
from rest_framework.request import Request
from rest_framework.response import Response

from casino.integration.api.base import OperatorEndpoint
from casino.integration.feed import reading, shapes
from ledger.refusals import bad_input
from tables.api.schema import described

_QUERY = {
    "after": "The `next` of the last page. Without it, the page starts at the oldest item kept",
    "limit": f"The most items to give: 1 to {reading.MOST_ITEMS}, by default {reading.USUAL_LIMIT}",
}


class FeedEndpoint(OperatorEndpoint):
    scope = "feed"

    @described("read_feed", shapes.Feed, query=_QUERY)
    def get(self, request: Request) -> Response:
        """What has happened since a cursor, oldest first."""
        after, limit = (request.query_params.get(name, "").strip() for name in ("after", "limit"))
        page = reading.read_page(after or None, _limit(limit) if limit else reading.USUAL_LIMIT)
        return Response({"results": [Raw(item.json) for item in page.items], "next": page.next})


def _limit(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= reading.MOST_ITEMS):
        raise bad_input(f"limit is a whole number from 1 to {reading.MOST_ITEMS}")
    return int(text)
