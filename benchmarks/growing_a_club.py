"""Fills a site with a club's years: members, invitations, tournaments, seasons and daily tens.

It runs in the site's process, through `Site.python`.
"""

import random
import secrets
import time

import time_machine

from benchmarks.growing import DAY_SECONDS, VETERAN, grow_empty, stop_waiting_for_the_disk
from casino.accounts.access import names
from casino.accounts.models import Invitee
from casino.console import inviting
from casino.integration import players as outside
from casino.website import daily_ten
from ledger import clock
from tables.blackjack.commands import Command
from tables.blackjack.legality import Funds, options
from tables.blackjack.rules import CHIP
from tables.blackjack.state import Table
from tables.rooms import commands, hosting, house
from tables.rooms.committing import lock_room, run
from tables.rooms.state import MOST_MEMBERS
from tables.rooms.views import read_rooms
from tables.writing import players, writer
from tables.writing.messages import Request
from tables.writing.rolling_up import roll_up
from tables.writing.unit import unit_of_work

SEASONS = 4
MEMBERS_FOR_EACH_TOURNAMENT = 4
_STACK = 1000 * CHIP


def grow_club(tournaments: int) -> None:
    """Holds one full tournament a day. The veteran plays in each, and does each daily ten.

    For every 500 tournaments there are 2,000 members, 500 outside players and 200 open rooms.
    """
    with time_machine.travel(time.time() - tournaments * DAY_SECONDS) as traveller:
        grow_empty()
        stop_waiting_for_the_disk()
        count = max(tournaments * MEMBERS_FOR_EACH_TOURNAMENT, MOST_MEMBERS)
        veteran, members = _invite(VETERAN), [_invite(f"Member {n}") for n in range(count)]
        for day in range(tournaments):
            _spend_day(day, f"Season {1 + day * SEASONS // tournaments}", veteran, members)
            traveller.shift(DAY_SECONDS)
        _open_rooms(tournaments, veteran, members)
    roll_up()


def _spend_day(day: int, season: str, veteran: int, members: list[int]) -> None:
    entrants = [veteran, *random.Random(day).sample(members, MOST_MEMBERS - 1)]
    _play_out(_announce(f"night-{day}", clock.HOUR, season, entrants))
    for hand in daily_ten.hands_of(clock.today()):
        daily_ten.answer(veteran, hand, "stand")
    outside.make(f"regular-{day}")


def _open_rooms(tournaments: int, veteran: int, members: list[int]) -> None:
    for day in range(1 + tournaments // 25):
        entrants = [veteran, *random.Random(day).sample(members, MOST_MEMBERS // 2)]
        _announce(f"coming-{day}", (30 + day % 300) * clock.DAY, f"Season {SEASONS}", entrants)
    for host in members[: 1 + tournaments * 9 // 25]:
        room = hosting.create(host, "classic", _STACK, 10)
        hosting.add_bots(room, host, 5)
        hosting.start(room, host)
        hosting.pause(room, host)  # Otherwise it would be played out during a measure.


def _invite(name: str) -> int:
    with unit_of_work():
        player = players.enrol("player")
        names.give(player, name)
        Invitee.objects.create(player=player, invitation=inviting.make(1, 7, None, "A friend"))
    return player.pk


def _announce(name: str, wait: int, season: str, entrants: list[int]) -> str:
    room_id = house.make(
        "Club night", "classic", _STACK, 1, clock.now() + wait, name=name, season=season
    )
    with unit_of_work() as work:
        room = lock_room(work, room_id)
        for player in entrants:
            run(work, room, commands.Command("join", player))
    return room_id


def _play_out(room_id: str) -> None:
    house.order(room_id, "start", None, "Everyone is here")
    while not (snapshot := read_rooms([room_id])[room_id]).room.ended_at:
        if moves := [move for table in snapshot.tables for move in _moves(table)]:
            writer.submit(moves)
        else:
            hosting.advance(room_id)


def _moves(table: Table) -> list[Request]:
    """Everyone bets, and stands on their first two cards."""
    moves = []
    for spot, player in table.holders.items():
        legal, _ = options(table, player, Funds(table.free_chips(player)))
        if play := next((each for each in ("deal", "bet", "pass", "stand") if each in legal), None):
            bets = {spot: 10 * spot * CHIP} if play == "bet" else None
            command = Command(play, player, secrets.token_hex(8), table.version, bets)
            moves.append(Request(table.id, command))
    return moves
