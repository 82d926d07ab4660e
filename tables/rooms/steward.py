"""The steps that a room's commands share: seating members, letting them go, and ending."""

from typing import Literal

from ledger.refusals import RefusedError, bad_input
from tables.blackjack import seating
from tables.blackjack.rules import SHARED_SPOTS, Game
from tables.rooms import events as e
from tables.rooms import refusals
from tables.rooms.commands import Command, TableFacts
from tables.rooms.evolve import evolve
from tables.rooms.state import HOUSE, Ending, Room, table_id


class Steward:
    """Gathers one command's events, and keeps the room as it is after them."""

    def __init__(self, room: Room, command: Command, now: int) -> None:
        self.room, self.command, self.now = room, command, now
        self.tables = command.tables
        self.events: list[e.AnyEvent] = []

    def emit(self, event: e.AnyEvent) -> None:
        self.events.append(event)
        self.room = evolve(self.room, event, self.now)

    def seat_of(self, player: int) -> tuple[TableFacts, seating.Member] | None:
        for table in self.tables:
            if seat := table.seating.member(player):
                return table, seat
        return None

    def game(self) -> Game:
        if self.command.game is None:
            raise bad_input("the command names no game")
        return self.command.game

    def affordable_game(self, chips: int) -> Game:
        game = self.game()
        minimum = seating.with_minimum(game, self.room.min_bet).rules.min_bet
        if chips < minimum:
            raise RefusedError(refusals.stack_below(minimum))
        return game

    def fitting_game(self, chips: int) -> Game:
        game = self.affordable_game(chips)
        try:
            game.rules.require_room_for(SHARED_SPOTS)
        except RefusedError:
            raise RefusedError(refusals.SHOE_TOO_SMALL) from None
        return game

    def add_table(self, players: list[int], chips: int) -> None:
        room = self.room
        table = table_id(room.id, len(room.tables) + 1)
        self.emit(e.TableAdded(table, self.fitting_game(room.chips), tuple(players), chips))

    def seat(self, player: int, chips: int) -> None:
        """Seats a latecomer at the emptiest table, or at a new one if all are full."""
        table = min(self.tables, key=lambda each: len(each.seating.members))
        if len(table.seating.members) < SHARED_SPOTS:
            self.emit(e.SeatGiven(player, table.id, chips))
        else:
            self.add_table([player], chips)

    def let_go(self, player: int, why: Literal["left", "removed", "excluded"]) -> None:
        event = e.MemberLeft(player, why)
        if found := self.seat_of(player):
            table, seat = found
            # A stake on dealt cards is given up, so that leaving is no way out of a bad hand.
            event.table, event.kept_chips = table.id, seat.stack - table.at_stake.get(player, 0)
            if self.room.engine >= 2:
                event.rounds_played = seat.rounds_played + (player in table.bettors)
                event.fresh_stacks = seat.fresh_stacks
        self.emit(event)

    def keep_out_excluded(self) -> None:
        for player in self.room.present:
            if player in self.command.excluded:
                self.let_go(player, "excluded")
        self.carry_on()

    def carry_on(self) -> None:
        """After members have gone, finds the room a host if it needs one, or closes it."""
        if self.room.schedule and self.room.status == "waiting":
            return  # Others may still join before the starting time.
        people = self.room.people
        if not people:
            self.close("empty")
            return
        if self.room.host not in (HOUSE, *people):
            self.emit(e.HostChanged(people[0]))
        if why := self._tournament_ending():
            self.close(why)

    def close(self, why: Ending) -> None:
        self.emit(e.RoomClosed(why))
        self.end_if_played_out()

    def end_if_played_out(self) -> None:
        if not any(table.at_stake for table in self.tables):
            self.emit(e.RoomEnded(self.room.standings_at(table.seating for table in self.tables)))

    def _tournament_ending(self) -> Ending | None:
        room = self.room
        if room.rounds is None or room.status != "playing":
            return None
        playing = [table for table in self.tables if not table.finished]
        if not playing and any(table.seating.rounds_left == 0 for table in self.tables):
            return "last_round"
        still_in = {player for table in self.tables for player in table.players_in}
        # A host who started alone plays on for as long as they have chips.
        if len(still_in.intersection(room.present)) < min(2, len(room.entrants)):
            return "one_left"
        return "only_bots" if still_in.isdisjoint(room.people) else None
