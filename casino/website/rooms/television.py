"""The one address at which a television shows the house's current or next tournament."""

from django.db.models import Case, Exists, OuterRef, Q, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from casino.website.rooms.coming import is_invited
from ledger import clock
from ledger.models import Player
from tables import models
from tables.pages import rendering, screen
from tables.reading import room_links
from tables.reading.access import Viewer
from tables.rooms.views import room_view

# A podium stays for the longer time, unless another tournament is in play or about to be.
SHORTEST_PODIUM, LONGEST_PODIUM = 2 * clock.MINUTE, 15 * clock.MINUTE
LONGEST_PLAY = 7 * clock.DAY


def link_for(request: HttpRequest, member: Player) -> str:
    """The address that also shows link-only tournaments. It lasts while `member` runs the floor."""
    return room_links.for_other_devices(request, reverse("television", query={"key": _key(member)}))


def _key(member: Player) -> str:
    # A new password makes a new key, which is how a link that has leaked is withdrawn.
    return f"{member.pk}-{room_links.television_secret(f'{member.pk} {member.password}')}"


def _is_key(typed: str) -> bool:
    number = typed.strip().partition("-")[0]
    is_id = number.isdecimal() and len(number) < 10
    member = Player.objects.filter(pk=int(number), is_staff=True).first() if is_id else None
    return bool(
        member and member.has_perm("console.run_floor") and room_links.matches(typed, _key(member))
    )


@require_safe
@gzip_page
@never_cache
def television(request: HttpRequest) -> HttpResponse:
    """The open page polls with the room's id in `showing`, and gets 204 until it changes."""
    key = request.GET.get("key")
    if not (is_invited(request) if key is None else _is_key(key)):
        context = {
            "heading": _("This link no longer works") if key else _("Not just now"),
            "reason": _("Ask the staff for the television’s link."),
        }
        return render(request, "rooms/turned_away.html", context, status=404)
    showing = _on_air(clock.now(), only_listed=key is None)
    if request.GET.get("showing") == showing:
        return HttpResponse(status=204)
    if not showing:
        season = _last_season(only_listed=key is None)
        return rendering.page(request, "screen", {"showing": showing}, last_season=season)
    view = room_view(showing, None, watching=True)
    return screen.show(request, view, Viewer(showing, watch=view["watch"] or ""), showing=showing)


def _last_season(*, only_listed: bool) -> str | None:
    rows = models.Room.objects.filter(season__isnull=False, ended_at__isnull=False)
    if only_listed:
        rows = rows.filter(listed=True)
    return rows.order_by("ended_at").values_list("season", flat=True).last()


def _on_air(now: int, *, only_listed: bool) -> str:
    """The id of the room to show, or "" if there is none."""
    rooms = models.Room.objects.filter(
        Q(ended_at=None) | Q(ended_at__gt=now - LONGEST_PODIUM), starts_at__gt=now - LONGEST_PLAY
    )
    if only_listed:
        rooms = rooms.filter(listed=True)
    has_started = Exists(models.Member.objects.filter(room=OuterRef("id"), table__isnull=False))
    is_live = Q(ended_at=None) | Q(ended_at__gt=now - SHORTEST_PODIUM)
    turn = Case(
        When(has_started & is_live, then=0),
        When(status="waiting", starts_at__lt=now + LONGEST_PODIUM, then=1),
        When(status="ended", then=2),
        default=3,
    )
    # A tournament that was called off is not shown before its starting time.
    due = rooms.filter(has_started | Q(starts_at__lte=now) | Q(ending=None))
    return due.order_by(turn, "starts_at", "id").values_list("id", flat=True).first() or ""
