"""Turns a room's command into events, or refuses it.

A command that asks for what is already so has no events, so a double click or a retry is harmless.
"""

from math import ceil
from typing import assert_never

from ledger.refusals import Refusal, RefusedError, bad_input
from tables.blackjack.rules import CHIP, SHARED_SPOTS, Rules
from tables.blackjack.seating import ROOM_ENGINE
from tables.rooms import events as e
from tables.rooms import refusals, state
from tables.rooms.commands import Command, HostsOrder
from tables.rooms.state import Member, Room
from tables.rooms.steward import Steward


def decide(room: Room, command: Command, now: int) -> list[e.AnyEvent]:
    if (engine := max(room.engine, command.engine)) > ROOM_ENGINE:
        raise RuntimeError(f"a later release made this room, with engine {engine}")
    steward = Steward(room, command, now)
    match command.type:
        case "create":
            _create(steward)
        case "join":
            _join(steward)
        case "leave":
            _leave(steward)
        case "close":
            _close(steward)
        case "advance":
            _advance(steward)
        case order:
            _obey_host(steward, order)
    if steward.events:
        steward.events[0].command = command
    return steward.events


def objection_to_joining(room: Room, player: int | None) -> Refusal | None:
    """Why the room would turn away someone who has its invitation and is not in it."""
    member = room.member(player)
    if member and member.removed_under == room.invitation:
        return refusals.REMOVED
    if not room.takes_newcomers:
        return refusals.ENDED if room.ending else refusals.STARTED
    too_many_ever = member is None and len(room.members) >= state.MOST_EVER_JOINED
    return refusals.FULL if too_many_ever or len(room.present) >= state.MOST_MEMBERS else None


def objection_to_bots(room: Room, player: int | None, count: int) -> Refusal | None:
    """Why the room would not let this member add so many bots."""
    if player != room.host:
        return refusals.NOT_HOST
    if room.ending or room.status != "waiting":
        return refusals.ENDED if room.ending else refusals.TOO_LATE_FOR_BOTS
    seats = min(state.MOST_MEMBERS - len(room.present), state.MOST_EVER_JOINED - len(room.members))
    return refusals.TOO_MANY_BOTS if count > seats else None


def _refuse_if(condition: object, refusal: Refusal) -> None:
    if condition:
        raise RefusedError(refusal)


def _actor(steward: Steward) -> int:
    if steward.command.actor is None:
        raise bad_input("the command names no player")
    return steward.command.actor


def _caller(steward: Steward) -> Member:
    """The member who gave the command. To anyone else, the room does not exist."""
    member = steward.room.member(steward.command.actor)
    if member is None or member.presence == "removed":
        raise RefusedError(refusals.NO_ROOM)
    return member


def _create(steward: Steward) -> None:
    room, command = steward.room, steward.command
    host = state.HOUSE if command.schedule else _actor(steward)
    if room.version:
        raise bad_input("that room exists already")
    rounds = command.rounds
    _refuse_if(command.chips > state.MOST_CHIPS, refusals.BAD_CHIPS)
    _refuse_if(rounds is not None and not 1 <= rounds <= state.MOST_ROUNDS, refusals.BAD_ROUNDS)
    # Next week's room is made as this week's ends, so a refusal here would keep this week's from
    # ending. Its game is therefore checked only when it starts.
    is_next_week = command.schedule and command.previous
    game = steward.game() if is_next_week else steward.fitting_game(command.chips)
    label = command.watch_label or f"{room.id}:1"
    # A rematch keeps its minimum even if the game's limits have changed since.
    if command.min_bet and not command.previous:
        _check_minimum(command.min_bet, command.chips, game.rules)
    steward.emit(
        e.RoomCreated(
            host, game.name, command.chips, rounds, label, command.previous,
            engine=command.engine, min_bet=command.min_bet, schedule=command.schedule,
        )
    )  # fmt: skip
    if host != state.HOUSE:
        for player in dict.fromkeys([host, *command.players]):
            steward.emit(e.MemberJoined(player))


def _check_minimum(min_bet: int, chips: int, rules: Rules) -> None:
    most = min(chips, rules.max_bet)
    if min_bet % CHIP or not rules.min_bet <= min_bet <= most:
        raise RefusedError(refusals.minimum_outside(rules.min_bet, most))


def _join(steward: Steward) -> None:
    room, player = steward.room, _actor(steward)
    if player in room.present:
        return
    if objection := objection_to_joining(room, player):
        raise RefusedError(objection)
    _refuse_if(steward.seat_of(player), refusals.STILL_LEAVING)
    steward.emit(e.MemberJoined(player))
    # Only the host gives fresh stacks, so whoever comes back has what they left with.
    before = room.member(player)
    chips = before.kept_chips if before and before.table else room.chips
    if before and before.table and before.presence == "removed" and room.engine >= 2:
        # Removal took their stack, so the host's new invitation starts them afresh.
        steward.emit(e.FreshStackGiven(player, None))
        chips = room.chips
    if room.status == "playing" and chips:
        steward.affordable_game(room.chips)
        steward.seat(player, chips)


def _leave(steward: Steward) -> None:
    member = _caller(steward)
    if member.presence == "present":
        _refuse_if(steward.room.ending, refusals.ENDED)
        steward.let_go(member.player, "left")
        steward.carry_on()


def _close(steward: Steward) -> None:
    by_operator = steward.command.reason is not None
    if not by_operator:
        _refuse_if(_caller(steward).player != steward.room.host, refusals.NOT_HOST)
    if not steward.room.ending:
        steward.close("operator" if by_operator else "host")


def _obey_host(steward: Steward, order: HostsOrder) -> None:
    room, command = steward.room, steward.command
    by_operator = command.reason is not None
    is_host = room.host == (state.HOUSE if by_operator else _caller(steward).player)
    if order == "hand_over" and command.player == room.host:
        return
    _refuse_if(not (is_host or command.after_restore), refusals.NOT_HOST)
    is_repeated_start = order == "start" and room.tables
    # A restore may give orders to a room that is ending, because a weekly room has yet to hand its
    # links on to the next week.
    is_in_time = not room.ending or order == "rematch" or command.after_restore
    _refuse_if(not (is_in_time or is_repeated_start), refusals.ENDED)
    match order:
        case "start":
            _start(steward)
        case "remove":
            _remove(steward)
        case "renew":
            label = command.watch_label
            steward.emit(e.LinksRenewed(label, room.watch_label) if label else e.LinksRenewed())
        case "pause" | "resume":
            _refuse_if(room.status == "waiting", refusals.NOT_STARTED)
            if room.paused != (order == "pause"):
                steward.emit(e.RoomResumed() if room.paused else e.RoomPaused())
        case "hand_over":
            _refuse_if(command.player in room.bots, refusals.BOT_AS_HOST)
            steward.emit(e.HostChanged(_named_member(steward)))
        case "add_bots":
            _add_bots(steward)
        case "restack":
            _restack(steward)
        case "rematch":
            _refuse_if(room.status != "ended", refusals.NOT_ENDED)
            if command.rematch and not room.rematch:
                steward.emit(e.RematchMade(command.rematch))
        case "stop_repeating":
            if room.repeats:
                steward.emit(e.RepeatsStopped())
        case _:
            assert_never(order)


def _named_member(steward: Steward) -> int:
    player = steward.command.player
    if player is None or player not in steward.room.present:
        raise RefusedError(refusals.NO_MEMBER)
    return player


def _add_bots(steward: Steward) -> None:
    command = steward.command
    if objection := objection_to_bots(steward.room, command.actor, len(command.players)):
        raise RefusedError(objection)
    for bot in command.players:
        steward.emit(e.MemberJoined(bot, bot=True))


def _start(steward: Steward) -> None:
    if steward.room.status != "waiting":
        return
    steward.keep_out_excluded()
    _refuse_if(_has_too_few(steward.room), refusals.TOO_FEW)
    if players := steward.room.present:
        steward.emit(e.RoomStarted())
        count = ceil(len(players) / SHARED_SPOTS)
        for first in range(count):
            steward.add_table(players[first::count], steward.room.chips)


def _has_too_few(room: Room) -> bool:
    return room.schedule is not None and len(room.present) < state.FEWEST_ENTRANTS


def _keep_schedule(steward: Steward, starts_at: int) -> None:
    """Starts a tournament whose time has come, or closes it with the reason why it cannot."""
    hindrance = steward.command.hindrance
    is_too_late = steward.now >= starts_at + state.LATEST_START
    if hindrance and (is_too_late or hindrance in ("restored", "retired")):
        steward.close(hindrance)
    elif hindrance:
        return  # The site may yet come back, or the casino resume.
    elif is_too_late:
        steward.close("missed")
    elif _has_too_few(steward.room):
        steward.close("too_few")
    elif not _game_still_fits(steward):
        steward.close("rules_changed")
    else:
        _start(steward)


def _game_still_fits(steward: Steward) -> bool:
    try:
        steward.fitting_game(steward.room.chips)
    except RefusedError:
        return False
    return True


def _remove(steward: Steward) -> None:
    room = steward.room
    member = room.member(steward.command.player)
    if member is None:
        raise RefusedError(refusals.NO_MEMBER)
    _refuse_if(member.player == room.host, refusals.HOST_STAYS)
    if member.presence == "present":
        steward.let_go(member.player, "removed")
        steward.carry_on()
    elif member.presence == "left":
        steward.emit(e.MemberLeft(member.player, "removed", kept_chips=member.kept_chips))


def _restack(steward: Steward) -> None:
    room, player = steward.room, _named_member(steward)
    _refuse_if(room.rounds is not None, refusals.NO_FRESH_STACKS)
    _refuse_if(room.status == "waiting", refusals.NOT_STARTED)
    steward.affordable_game(room.chips)
    if found := steward.seat_of(player):
        table, seat = found
        _refuse_if(seat.stack > room.chips, refusals.STACK_IS_LARGER)
        if seat.stack < room.chips and seat.next_stack is None:
            steward.emit(e.FreshStackGiven(player, table.id))
    else:
        steward.emit(e.FreshStackGiven(player, None))
        steward.seat(player, room.chips)


def _advance(steward: Steward) -> None:
    if steward.room.status == "ended":
        return
    if steward.room.ending:
        steward.end_if_played_out()
        return
    steward.keep_out_excluded()
    if steward.room.ending:
        return
    if steward.room.schedule and steward.room.status == "waiting":
        if steward.room.is_due_to_start(steward.now):
            _keep_schedule(steward, steward.room.schedule.starts_at)
        return  # A scheduled room may wait for weeks, so it is never closed as idle.
    if any(table.retired for table in steward.tables):
        steward.close("retired")
        return
    _release_tables(steward)
    if _is_idle(steward):
        steward.close("idle")


def _release_tables(steward: Steward) -> None:
    """Lets waiting tables go on, except that none starts the last round before all can."""
    present = set(steward.room.present)
    playing = [t for t in steward.tables if not t.finished and present.intersection(t.players_in)]
    all_at_last_round = all(table.seating.rounds_left == 1 for table in playing)
    for table in playing:
        if table.seating.waiting and (table.seating.rounds_left != 1 or all_at_last_round):
            steward.emit(e.TableReleased(table.id, table.round))


def _is_idle(steward: Steward) -> bool:
    room, tables = steward.room, steward.tables
    openings = [table.opened_at for table in tables]
    quiet_since = max([room.changed_at, steward.command.casino_paused_until, *openings])
    allowed = state.IDLE_IN_PLAY if tables else state.IDLE_WHILE_WAITING
    return steward.now - quiet_since >= allowed and all(table.idle for table in tables)
