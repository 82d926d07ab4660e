"""The replay of an ended round, and the link that shares it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.timezone import localtime
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from ledger import clock
from tables import models
from tables.blackjack.record import MOVE_OF, Step
from tables.blackjack.state import Table, round_id
from tables.pages import balances, frames
from tables.pages.rendering import frameable, json_reply, page
from tables.pages.verify_phrases import verify_phrases
from tables.reading import access, history, reasons, stored_rounds, viewers
from tables.wording.events import is_automatic, sentence
from tables.wording.names import game_title

# These keys are the same in every frame of a round, so they are sent only once.
_CONSTANT = ("table", "game", "shared", "spot_count", "round", "rules", "shoe", "commitment")


@require_safe
@gzip_page
@never_cache
@partial(frameable, also_by=settings.ALLOWED_ORIGINS)
def replay(request: HttpRequest, round: str) -> HttpResponse:
    row = access.visible_round(round, request)
    steps = stored_rounds.steps_of(row.table, stored_rounds.entries_of(row))
    names, ended = frames.names_in(steps), steps[-1].table
    embedded = request.GET.get("embed") == "1"
    viewer = None if embedded else request.user.pk
    seat = viewer if any(spot.player == viewer for spot in ended.spots) else None
    earlier = _visible_round_id(row, row.number - 1, request)
    key = {"key": request.GET["key"]} if request.GET.get("key") else None
    watch = {"watch": request.GET["watch"]} if row.book and request.GET.get("watch") else None
    data = playback(steps, names, seat) | {
        "record": reverse("round-record", args=[row.id], query=key or watch),
        "earlier_record": earlier and reverse("round-record", args=[earlier], query=watch),
        "verify_phrases": verify_phrases(),
    }
    share_key = seat and access.share_key(row)
    previous, following = (
        history.neighbours(seat, row)
        if seat
        else (earlier, _visible_round_id(row, row.number + 1, request))
    )
    return page(
        request,
        "replay",
        data,
        round=row,
        ended_at=clock.to_datetime(row.ended_at),
        game=game_title(row.game),
        embedded=embedded,
        reasons=reasons.of_commands(step.event.command for step in steps),
        net=net_of(ended, seat),
        balances=seat and balances.before_and_after(steps, seat),
        share_link=share_key and _share_link(row, share_key, request),
        previous=previous,
        following=following,
        watch=watch and watch["watch"],
        at_table=viewer is not None
        and (viewers.is_member(row.book, viewer) if row.book else ended.owner in (None, viewer)),
    )


@require_POST
def share(request: HttpRequest, round: str) -> HttpResponse:
    row, player = access.own_round(round, request)
    return json_reply({"url": _share_link(row, access.share(row, player), request)})


@require_POST
def revoke(request: HttpRequest, round: str) -> HttpResponse:
    access.revoke(access.own_round(round, request)[0])
    return HttpResponse(status=204)


def _share_link(row: models.Round, key: str, request: HttpRequest) -> str:
    return request.build_absolute_uri(reverse("replay", args=[row.id], query={"key": key}))


def playback(steps: Sequence[Step], names: Mapping[int, str], seat: int | None) -> dict[str, Any]:
    """What the scripts need to show a round. `seat` is the viewer, if they played in it."""
    ended = steps[-1].table
    last_frame = frames.frame(ended, names)
    return {
        "id": round_id(ended.id, ended.round),
        "player": seat or ended.owner,
        "seated": seat is not None,
        "constant": {name: last_frame[name] for name in _CONSTANT},
        "steps": [_step(step, names, seat) for step in steps],
    }


def net_of(ended: Table, seat: int | None) -> int:
    """The viewer's result or, if they did not play, that of all the players."""
    return 0 if ended.voided else sum(s.net for s in ended.spots if seat in (None, s.player))


def _step(step: Step, names: Mapping[int, str], reader: int | None) -> dict[str, Any]:
    frame = frames.frame(step.table, names)
    return {
        "type": step.event.type,
        "at": clock.iso(step.at),
        "time": f"{localtime(clock.to_datetime(step.at - step.event.ahead)):%H:%M:%S}",
        "sentence": sentence(step.event, step.table, names, reader),
        "decision": type(step.event) in MOVE_OF,
        "automatic": is_automatic(step.event),
        "frame": {name: value for name, value in frame.items() if name not in _CONSTANT},
    }


def _visible_round_id(row: models.Round, number: int, request: HttpRequest) -> str | None:
    """The id of another round of the same table, if it has ended and the caller may see it."""
    other = models.Round.objects.filter(table=row.table, number=number).first()
    return other.id if other and access.may_see(other, request, only_asking=True) else None
