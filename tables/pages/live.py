"""The live table's page, what its scripts fetch, and a still picture of it for the console."""

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe
from msgspec import Raw

from ledger import clock
from ledger.codec import published
from ledger.refusals import RefusedError
from ledger.wallets.stream import read_wallet_state
from tables import models
from tables.blackjack.events import BetsReturned
from tables.blackjack.state import Table
from tables.pages import rendering
from tables.pages.controls import CONTROLS, SHORTCUTS
from tables.pages.live_count import count_data
from tables.pages.rendering import frameable, json_reply, page
from tables.pages.turning_away import turn_away, was_removed
from tables.reading import access, reasons, snapshots, stored_rounds
from tables.rooms.refusals import REMOVED
from tables.rooms.views import RoomView, look_at_room
from tables.streams.table import TableStream
from tables.wording import stops
from tables.wording.events import is_automatic
from tables.writing.players import has_generated_name
from tables.writing.visiting import visit

# The session has this key if its guest chose to go on without a name.
DECLINED_NAME = "declined_name"


def should_ask_for_name(request: HttpRequest) -> bool:
    player = request.user
    if not player.is_authenticated:
        return True
    return player.is_guest and has_generated_name(player) and DECLINED_NAME not in request.session


@require_safe
@gzip_page
@never_cache
def table(request: HttpRequest, table: str) -> HttpResponse:
    player, table = request.user.pk, table.lower()  # The link may have been typed by hand.
    if player is None:
        if models.Table.objects.shared().filter(id=table).exists():
            return redirect("join", table)
        return redirect_to_login(request.path, reverse("login"))
    try:
        snapshot = visit(table, player)
        view = snapshots.view(snapshot, player)
        seating = view["seating"]
        room = look_at_room(seating["room"], request, player)[0] if seating else None
    except RefusedError as error:
        book = models.Table.objects.filter(id=table).values_list("book", flat=True).first()
        if was_removed(book, player):
            return turn_away(request, REMOVED)
        raise Http404 from error
    if room and room["status"] == "ended":
        return _after_the_end(room, player)
    if view["shared"] and not room and should_ask_for_name(request):
        return redirect("join", table)
    last = view["last_round"] and models.Round.objects.filter(id=view["last_round"]).first()
    # The page tells the product that frames it about an outside player's wallet. A room's chips are
    # not in that wallet.
    tells_parent = request.user.is_authenticated and request.user.is_outside and not room
    data = {
        "view": view,
        "last": rendering.ending_of(last) if last else None,
        "automatic": _done_for(player, snapshot.table),
        "room": room,
        "count": None if view["shared"] else count_data(),
        "parentOrigins": settings.ALLOWED_ORIGINS if tells_parent else [],
    }
    lacks = {
        "T": room or tells_parent,
        "A": room and room["season"],
        "K": view["shared"],
        "Q": view["shared"],
    }
    shortcuts = [(key, meaning) for key, meaning in SHORTCUTS if not lacks.get(key)]
    context = {"view": view, "room": room, "controls": CONTROLS, "shortcuts": shortcuts}
    return page(request, "live.in_room" if room else "live", data, **context)


def _after_the_end(room: RoomView, player: int) -> HttpResponse:
    """Redirects to the ended room's results, or to its rematch if the player is in that."""
    places = models.Member.objects.filter(room=room["rematch"], room__ending=None)
    place = places.filter(player=player, presence="present").first()
    if place and place.table:
        return redirect("table", place.table)
    return redirect("room", place.room_id if place else room["id"])


def _done_for(player: int, table: Table) -> Raw:
    """What the clock has done for the player in the open round, for a page that did not see it."""
    entries = [] if table.stage == "ended" else stored_rounds.entries_up_to(table.id, table.version)
    events = [(entry, TableStream.codec.decode(entry.type, entry.payload)) for entry in entries]
    own = [(entry, event) for entry, event in events if getattr(event, "player", None) == player]
    # Bets that went back are no longer news once the player has bet again.
    news = [pair for pair in own[:-1] if not isinstance(pair[1], BetsReturned)] + own[-1:]
    return published([entry for entry, event in news if is_automatic(event)])


@require_safe
@never_cache
def automatic(request: HttpRequest, table: str) -> HttpResponse:
    player, state = request.user.pk, get_object_or_404(models.Table, id=table).current
    if player is None or not access.may_sit_at(state, player):
        raise Http404
    return json_reply(_done_for(player, state))


@require_safe
def ending(request: HttpRequest, round: str) -> HttpResponse:
    """How a round ended, for a table page that was offline at the time."""
    return json_reply(rendering.ending_of(access.visible_round(round, request)))


@require_safe
@never_cache
@frameable
def still(request: HttpRequest, table: str) -> HttpResponse:
    if not access.operator_may(request, "tables.view_table", table=table):
        raise Http404
    latest = get_object_or_404(models.Table, id=table).version
    typed = request.GET.get("version", "").strip() or str(latest)
    if not (typed.isdecimal() and len(typed) < 12 and 1 <= int(typed) <= latest):
        message = f"The version must be a whole number from 1 to {latest}."
        return HttpResponseBadRequest(message, "text/plain; charset=utf-8")
    steps = stored_rounds.steps_of(table, stored_rounds.entries_up_to(table, int(typed)))
    return page(
        request, "still", {"frame": rendering.frame(steps[-1].table, rendering.names_in(steps))}
    )


@require_safe
@never_cache
def stop_reasons(request: HttpRequest, table: str) -> HttpResponse:
    """The reasons that operators gave for whatever stops this player at this table."""
    player, state = request.user.pk, get_object_or_404(models.Table, id=table).current
    if player is None or not access.may_sit_at(state, player):
        raise Http404
    wallet, now = read_wallet_state(player), clock.now()
    stop = stops.of_stake(wallet, state.game.rules.min_bet, now)
    return json_reply(
        [
            *reasons.of_stop(wallet, stop, now),
            *reasons.of_casino_pause(),
            *reasons.of_table_pause(table),
            *reasons.of_table_pause(table, "closed"),
            *reasons.of_last_void(state),
        ]
    )
