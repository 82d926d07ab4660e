"""All that the site keeps about one player, as one JSON document, a piece at a time."""

from collections.abc import Iterable, Iterator

import msgspec

from casino.models import DailyResult
from casino.proof.database.snapshot import one_snapshot
from ledger import clock, store
from ledger.chain import Entry
from ledger.codec import encode, published
from ledger.models import Player, Stack
from ledger.wallets.events import BreakTaken, LimitSet
from ledger.wallets.stream import read_wallet_state, wallet_stream
from tables.coaching import course
from tables.models import Member, Seat, ShareLink
from tables.reading import history

_ROWS_IN_A_PIECE = 1000
# The ledger keeps these times as microseconds.
_TIME_FIELDS = {LimitSet.type: "effective_at", BreakTaken.type: "until"}


def document(player: Player) -> Iterator[bytes]:
    """Yields the data as it stood at the first piece, however slowly the rest is downloaded."""
    with one_snapshot():
        wallet_state = read_wallet_state(player.pk)
        stacks = list(Stack.objects.filter(player=player).order_by("book"))
        places = Member.objects.filter(player=player).select_related("room").defer("room__state")
        rooms = [_room(place) for place in places.order_by("joined_at")]
        newest_seats = list(history.seats_of(player.pk)[:_ROWS_IN_A_PIECE])
    daily_results = DailyResult.objects.filter(player=player).order_by("day")
    account = {
        "id": player.pk,
        "name": player.username,
        "email": player.email,
        "guest": player.is_guest,
        "outside_id": player.outside.outside_id if player.is_outside else None,
        "joined": player.date_joined,
        "last_sign_in": player.last_login,
        "balance": wallet_state.balance,
        "held": wallet_state.held,
        "tokens": list(player.tokens.values("label", "created")),
        "course": course.results_of(player.pk),
        "counts_cards": player.counts_cards,
        "daily_ten": list(daily_results.values("day", "moves", "score", "streak")),
        "shared_rounds": list(
            ShareLink.objects.filter(player=player).values_list("round", flat=True)
        ),
    }
    yield b'{"money":"cents of a play chip","account":%b,\n"wallet_events":[' % encode(account)
    yield from _joined(_events(wallet_stream(player.pk), wallet_state.version))
    yield b'],\n"rooms":%b,\n"stacks":[' % encode(rooms)
    for position, stack in enumerate(stacks):
        opening = encode({"room": stack.book, "balance": stack.balance, "held": stack.held})[:-1]
        yield b'%b%b,"events":[' % (b",\n" if position else b"", opening)
        yield from _joined(_events(wallet_stream(player.pk, stack.book), stack.version))
        yield b"]}"
    yield b'],\n"rounds":['
    yield from _joined(_rounds(player.pk, newest_seats))
    yield b"]}\n"


def _joined(arrays: Iterable[list[dict[str, object]] | msgspec.Raw]) -> Iterator[bytes]:
    """Joins the items of several non-empty JSON arrays, without their brackets."""
    for position, array in enumerate(arrays):
        yield (b",\n" if position else b"") + encode(array)[1:-1]


def _events(stream: str, version: int) -> Iterator[msgspec.Raw]:
    for first in range(1, version + 1, _ROWS_IN_A_PIECE):
        last = min(version, first + _ROWS_IN_A_PIECE - 1)
        yield published(map(_with_readable_times, store.read(stream, first, last)))


def _with_readable_times(entry: Entry) -> Entry:
    if (field := _TIME_FIELDS.get(entry.type)) is None:
        return entry
    payload = msgspec.json.decode(entry.payload)
    payload[field] = clock.iso(payload[field])
    return entry._replace(payload=encode(payload).decode())


def _room(place: Member) -> dict[str, object]:
    room = place.room
    return {
        "id": room.id,
        "status": room.status,
        "game": room.game,
        "starting_stack": room.chips,
        "rounds": room.rounds,
        "host": room.host_id == place.player_id,
        "joined_at": clock.iso(place.joined_at),
        "presence": place.presence,
        "chips": place.chips,
        "place": place.place,
    }


def _rounds(player: int, page: list[Seat]) -> Iterator[list[dict[str, object]]]:
    while page:
        yield [_round(seat) for seat in page]
        earlier = history.before(history.seats_of(player), page[-1].round_id)
        page = list(earlier[:_ROWS_IN_A_PIECE])


def _round(seat: Seat) -> dict[str, object]:
    return {
        "id": seat.round_id,
        "room": seat.book or None,
        "ended_at": clock.iso(seat.ended_at),
        "voided": seat.voided,
        "staked": seat.staked,
        "net": seat.net,
        "outcomes": history.outcome_names(seat.outcomes),
    }
