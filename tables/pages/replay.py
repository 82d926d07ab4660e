"""The replay of an ended round, the card counter's remarks on it, and its share link."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from ledger import clock, store
from ledger.wallets.events import Payment
from ledger.wallets.stream import WalletStream, wallet_stream
from tables import models
from tables.blackjack.record import MOVE_OF, Step
from tables.blackjack.state import Table, round_id
from tables.coaching.reviews import remarks_on
from tables.pages import rendering
from tables.pages.phrases import verify_phrases
from tables.pages.rendering import frameable, json_reply, page
from tables.reading import access, history, reasons, stored_rounds
from tables.streams.money import Paying
from tables.wording.events import is_automatic, sentence
from tables.wording.names import game_title, shown_name

# These keys are the same in every frame of a round, so they are sent only once.
_CONSTANT = ("table", "game", "shared", "spot_count", "round", "rules", "shoe", "commitment")


def balance_before_and_after(steps: Sequence[Step], player: int) -> tuple[int, int] | None:
    """The balance before the first bet and after the last payment, or None without a bet."""
    if (ended := steps[-1].table).seating:
        return _stack_before_and_after(ended, player)
    paying = [s for s in steps if isinstance(s.event, Paying) and s.event.player == player]
    if not paying:
        return None
    first, last = _payment(paying[0], player), _payment(paying[-1], player)
    return first.balance + first.amount, last.balance


def _stack_before_and_after(ended: Table, player: int) -> tuple[int, int] | None:
    member = ended.seating.member(player) if ended.seating else None
    spots = [spot for spot in ended.spots if spot.player == player]
    if not (member and spots):
        return None
    net = 0 if ended.voided else sum([spot.net for spot in spots])
    return member.stack - net, member.stack


def _payment(step: Step, player: int) -> Payment:
    """The wallet's payment for a table's event. It is never dated earlier than that event."""
    stream, table = wallet_stream(player), step.table
    for entry in store.read(stream, store.version_at(stream, step.at - 1) + 1):
        event = WalletStream.codec.decode(entry.type, entry.payload)
        if isinstance(event, Payment) and (event.table, event.event) == (table.id, table.version):
            return event
    raise LookupError(f"{stream} has no payment for event {table.version} of table {table.id}")


@require_safe
@gzip_page
@never_cache
@partial(frameable, also_by=settings.ALLOWED_ORIGINS)
def replay(request: HttpRequest, round: str) -> HttpResponse:
    embedded = request.GET.get("embed") == "1"
    try:
        row = access.visible_round(round, request)
    except Http404:
        if embedded or not access.is_open_to_players(round):
            raise
        return redirect(reverse("enter_round", args=[round], query=step_asked(request)))
    steps = stored_rounds.steps_of(row.table, stored_rounds.entries_of(row))
    names, ended = rendering.names_in(steps), steps[-1].table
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
        balances=seat and balance_before_and_after(steps, seat),
        share_link=share_key and _share_link(row, share_key, request),
        audience=_audience(row, ended),
        link_revoked=seat and link_revoked_notice(row),
        previous=previous,
        following=following,
        watch=watch and watch["watch"],
        at_table=viewer is not None
        and (access.is_member(row.book, viewer) if row.book else ended.owner in (None, viewer)),
    )


@require_POST
def share(request: HttpRequest, round: str) -> HttpResponse:
    row, player = access.own_round(round, request)
    return json_reply({"url": _share_link(row, access.share(row, player), request)})


@require_POST
def revoke(request: HttpRequest, round: str) -> HttpResponse:
    access.revoke(access.own_round(round, request)[0])
    return HttpResponse(status=204)


def step_asked(request: HttpRequest) -> dict[str, str]:
    """The part of a replay's query that says which step to open at."""
    return {"step": request.GET["step"]} if "step" in request.GET else {}


def _audience(row: models.Round, ended: Table) -> str:
    if row.book and access.is_open_room(row.book):
        return _("Open to every player, since its tournament is part of a season.")
    if row.book:
        return _("Open to the room’s members, anyone with its watching link, and the staff.")
    if ended.owner is None:
        return _("Open to every player, with or without a link, since the table is shared.")
    return _("Open only to its player, the staff, and anyone with a share link.")


def link_revoked_notice(row: models.Round) -> str:
    if access.is_open_to_players(row.id):
        return _(
            "The share link is revoked. This round was at a shared table, so any player can "
            "still open it."
        )
    return _("The share link is revoked.")


def _share_link(row: models.Round, key: str, request: HttpRequest) -> str:
    return request.build_absolute_uri(reverse("replay", args=[row.id], query={"key": key}))


def playback(steps: Sequence[Step], names: Mapping[int, str], seat: int | None) -> dict[str, Any]:
    """What the scripts need to show a round. `seat` is the viewer, if they played in it."""
    ended = steps[-1].table
    last_frame = rendering.frame(ended, names)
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
    frame = rendering.frame(step.table, names)
    shown = {player: shown_name(player, name) for player, name in names.items()}
    return {
        "type": step.event.type,
        "at": clock.iso(step.at),
        "time": f"{localtime(clock.to_datetime(step.at - step.event.ahead)):%H:%M:%S}",
        "sentence": sentence(step.event, step.table, shown, reader),
        "decision": type(step.event) in MOVE_OF,
        "automatic": is_automatic(step.event),
        "frame": {name: value for name, value in frame.items() if name not in _CONSTANT},
    }


def _visible_round_id(row: models.Round, number: int, request: HttpRequest) -> str | None:
    """The id of another round of the same table, if it has ended and the caller may see it."""
    other = models.Round.objects.filter(table=row.table, number=number).first()
    return other.id if other and access.may_see(other, request, only_asking=True) else None


@require_safe
def counter_remarks(request: HttpRequest, round: str) -> HttpResponse:
    return json_reply([each._asdict() for each in remarks_on(*access.own_round(round, request))])
