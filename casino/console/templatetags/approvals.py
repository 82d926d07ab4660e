from typing import Any

from django import template

from casino.console import adjusting

register = template.Library()

MOST_SHOWN = 10


@register.inclusion_tag("console/parts/waiting_requests.html")
def waiting_requests(**filters: object) -> dict[str, Any]:
    """A notice for each adjustment that waits for a second member."""
    # This is the order of the index that holds only the waiting requests.
    requests = adjusting.waiting().filter(**filters).order_by("player_id")
    return {"requests": requests.select_related("actor", "player")[:MOST_SHOWN]}
