"""What players and operators do to rooms. Each action raises RefusedError if it is refused.

Any of them may run inside the caller's unit of work.
"""

from django.utils.crypto import salted_hmac
from msgspec.structs import replace

from ledger import clock, sql, waiting
from ledger.models import NotableEvent
from ledger.refusals import RefusedError, bad_input
from ledger.stream import last_notable
from ledger.wallets.stream import decode_terms, read_wallet_state
from tables import models
from tables.blackjack.refusals import EXCLUDED
from tables.blackjack.rules import Game
from tables.blackjack.seating import ROOM_ENGINE
from tables.reading import attempts, room_links
from tables.rooms import bot_accounts, refusals, schedule
from tables.rooms.commands import Command
from tables.rooms.committing import lock_room, new_room_id, run
from tables.rooms.decide import objection_to_bots, objection_to_joining
from tables.rooms.state import MOST_OPEN_ROOMS, MOST_ROOMS_A_DAY, Room
from tables.rooms.stream import RoomStream, read_room
from tables.streams.casino import CASINO, CasinoPaused, CasinoResumed, CasinoStream
from tables.wording import stops
from tables.writing.operating import game_named, offered
from tables.writing.unit import unit_of_work


def create(
    host: int, game: str, chips: int, rounds: int | None, min_bet: int = 0, key: str | None = None
) -> str:
    """Makes a room and returns its id. If the host repeats a `key`, they get the same room."""
    room_id = new_room_id() if key is None else _id_for(host, key)
    with unit_of_work():
        _lock_rooms_of(host)
        if key is None or not models.Room.objects.filter(id=room_id, maker=host).exists():
            terms = Command(
                "create", host, game=_game(game), chips=chips, rounds=rounds, min_bet=min_bet
            )
            _create(room_id, host, terms)
    return room_id


def check_invitation(
    room_id: str, player: int | None, invite: str, address: str | None = None
) -> Room:
    """Raises what `join` would, without joining. A wrong invitation counts as a guess."""
    room = read_room(room_id)
    if room is not None and player in room.present:
        return room
    guessers = {"wrong_invitation_by_player": player, "wrong_invitation": address}
    guesses = [(action, who) for action, who in guessers.items() if who is not None]
    if any(attempts.are_used_up(action, who) for action, who in guesses):
        raise RefusedError(refusals.TOO_MANY_GUESSES)
    if room is None or not _invites(room, invite):
        for action, who in guesses:
            attempts.count(action, who)
        raise RefusedError(refusals.BAD_INVITATION)
    if objection := objection_to_joining(room, player):
        raise RefusedError(objection)
    if player is not None:
        _require_allowed_to_play(player)
    return room


def join(room_id: str, player: int, invite: str, address: str | None = None) -> None:
    if player in check_invitation(room_id, player, invite, address).present:
        return
    with unit_of_work() as work:
        room = lock_room(work, room_id)
        if not _invites(room.state, invite):  # The invitation was renewed since the check.
            raise RefusedError(refusals.BAD_INVITATION)
        game = _game(room.state.game) if room.state.tables else None
        run(work, room, Command("join", player, game=game))


def add_bots(room_id: str, host: int, count: int, *, up_to: bool = False) -> None:
    """With `up_to`, the room's bots count towards `count`, so a repeat adds none."""
    with unit_of_work() as work:
        room = lock_room(work, room_id)
        state = room.state
        wanted = count - len(state.bots) if up_to else count
        if wanted <= 0 and host == state.host:
            return
        # The room would refuse too, but only after accounts had been made for nothing.
        if objection := objection_to_bots(state, host, wanted):
            raise RefusedError(objection)
        suspended = excluded_among(list(bot_accounts.existing()), clock.now())
        bots = bot_accounts.take(wanted, unfit={*state.present, *suspended})
        run(work, room, Command("add_bots", host, players=bots))


def start(room_id: str, host: int) -> None:
    with unit_of_work() as work:
        room = lock_room(work, room_id)
        state, command = room.state, Command("start", host)
        if state.status == "waiting" and host == state.host:
            _require_allowed_to_play(host)
            if state.rounds is None:
                # A room without an end takes up changes to its game's rules. Such a change holds
                # the casino's lock, and must be checked against these tables.
                work.lock(CasinoStream, CASINO)
            command = Command("start", host, game=_game(state.game), excluded=excluded_in(state))
        run(work, room, command)


def leave(room_id: str, player: int) -> None:
    _send(room_id, Command("leave", player))


def remove(room_id: str, host: int, player: int) -> None:
    _send(room_id, Command("remove", host, player))


def renew(room_id: str, host: int) -> None:
    """Replaces the invitation and the watching link, since the watching link reveals the other."""
    _send(room_id, Command("renew", host))


def pause(room_id: str, host: int) -> None:
    _send(room_id, Command("pause", host))


def resume(room_id: str, host: int) -> None:
    _send(room_id, Command("resume", host))


def hand_over(room_id: str, host: int, player: int) -> None:
    _send(room_id, Command("hand_over", host, player))


def restack(room_id: str, host: int, player: int) -> None:
    with unit_of_work() as work:
        room = lock_room(work, room_id)
        run(work, room, Command("restack", host, player, game=game_named(room.state.game).current))


def close(room_id: str, host: int) -> None:
    _send(room_id, Command("close", host))


def close_as_operator(room_id: str, actor: int | None, reason: str) -> None:
    if not reason.strip():
        raise bad_input("give a reason for closing the room")
    _send(room_id, Command("close", actor, reason=reason.strip()))


def rematch(room_id: str, host: int) -> str:
    """Returns the id of a waiting room with the same terms and people. A room has only one."""
    with unit_of_work() as work:
        room = lock_room(work, room_id)
        old, new_id = room.state, new_room_id()
        run(work, room, Command("rematch", host, rematch=new_id))
        if old.rematch:
            return old.rematch
        excluded = excluded_in(old)
        command = Command(
            "create", host, game=_game(old.game), chips=old.chips, rounds=old.rounds,
            min_bet=old.min_bet, previous=old.id, watch_label=old.watch_label,
            players=tuple(player for player in old.people if player not in excluded),
        )  # fmt: skip
        _create(new_id, host, command)
        add_bots(new_id, host, len(old.bots))
    return new_id


def advance(room_id: str) -> None:
    """Does what is due in a room. It raises RowBusyError at once if a row is locked."""
    # Waiting would hold up the clocks that share this task's queue.
    with unit_of_work(wait=False) as work:
        room = lock_room(work, room_id)
        excluded, until = excluded_in(room.state), casino_paused_until()
        command = Command("advance", excluded=excluded, casino_paused_until=until)
        if room.state.is_due_to_start(now := clock.now()):
            game = game_named(room.state.game).current
            command = replace(command, game=game, hindrance=schedule.hindrance(room.state, now))
        run(work, room, command)


def casino_paused_until() -> int:
    """When the casino's last pause ended. It is now during a pause, and 0 if there was none."""
    paused = last_notable(CASINO, CasinoPaused.type)
    resumed = NotableEvent.objects.filter(
        stream=CASINO, type=CasinoResumed.type, version__gt=paused
    )
    return (resumed.values_list("at", flat=True).first() or clock.now()) if paused else 0


def _send(room_id: str, command: Command) -> None:
    with unit_of_work() as work:
        room = lock_room(work, room_id)
        run(work, room, command)


def _create(room_id: str, host: int, command: Command) -> None:
    _require_allowed_to_play(host)
    made = models.Room.objects.filter(maker=host)
    with unit_of_work() as work:
        _lock_rooms_of(host)
        if made.filter(ending=None).count() >= MOST_OPEN_ROOMS:
            raise RefusedError(refusals.TOO_MANY_ROOMS)
        lately = made.filter(created_at__gt=clock.now() - 24 * clock.HOUR)
        if lately.count() >= MOST_ROOMS_A_DAY:
            raise RefusedError(refusals.TOO_MANY_TODAY)
        run(work, work.begin(RoomStream, room_id), replace(command, engine=ROOM_ENGINE))


def _lock_rooms_of(maker: int) -> None:
    waiting.lock_name(f"the rooms of player {maker}")


def _id_for(maker: int, key: str) -> str:
    """The id depends on the site's secret, so no one can choose a key that gives another's room."""
    return salted_hmac("room id", f"{maker} {key}", algorithm="sha256").hexdigest()[:10]


def _game(name: str) -> Game:
    return offered(game_named(name))


def _invites(room: Room, invite: str) -> bool:
    return room_links.matches(invite, room_links.invitation_secret(room.invitation_label))


def excluded_in(room: Room) -> tuple[int, ...]:
    return tuple(sorted(excluded_among(room.present, clock.now())))


def _require_allowed_to_play(player: int) -> None:
    wallet, now = read_wallet_state(player), clock.now()
    if wallet.terms.excluded(now):
        raise RefusedError(stops.explained(EXCLUDED, wallet, now))


def excluded_among(players: list[int], now: int) -> set[int]:
    rows = sql.look_up(
        "p.id, p.is_active, w.terms",
        "ledger_player p JOIN ledger_wallet w ON w.player_id = p.id WHERE p.id {keys}",
        players,
    )
    return {player for player, active, terms in rows if _is_excluded(active, terms, now)}


def rooms_with_excluded_members(now: int) -> set[str]:
    # SQLite keeps the order of a CROSS JOIN, so it starts from the few rooms that are open.
    rows = sql.look_up(
        "r.id, p.is_active, w.terms",
        "tables_room r CROSS JOIN tables_member m CROSS JOIN ledger_player p"
        " CROSS JOIN ledger_wallet w WHERE r.ended_at IS NULL AND m.room_id = r.id"
        " AND m.presence = 'present' AND p.id = m.player_id AND w.player_id = p.id",
    )
    return {room for room, active, terms in rows if _is_excluded(active, terms, now)}


def _is_excluded(active: bool, terms: str, now: int) -> bool:
    return not active or decode_terms(terms).excluded(now)
