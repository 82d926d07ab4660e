"""Plays the hands of rooms' bots, by the same commands as a person's.

A bot remembers nothing. It goes by its table's state, which holds no hole card and no seed, so any
worker can take its next move after a kill, a pause or a restore. If no worker runs it, the table's
clock treats it as any absent member.
"""

import logging
import random
import secrets
from collections.abc import Iterator, Mapping

from ledger import clock, sql
from tables.blackjack.commands import Command, Play
from tables.blackjack.legality import Funds, largest_bets, options
from tables.blackjack.odds.edge import Odds
from tables.blackjack.rules import CHIP, Rules
from tables.blackjack.state import Table
from tables.coaching import stored_odds
from tables.rooms.state import Room
from tables.rooms.views import read_rooms
from tables.writing import writer
from tables.writing.messages import Request

log = logging.getLogger(__name__)

PAUSE = clock.SECOND * 2 // 5  # The least time before a move, so that people can follow it.
MOST_ROOMS_AT_ONCE = 128
COMMANDS_IN_A_BATCH = 16  # A person's command may have to wait behind one batch.
UNITS_IN_A_STACK = 20
UNITS_IN_A_BET = (1, 1, 1, 2, 2, 3)


def play() -> None:
    """Makes the moves that are due. One that is refused or lost is found again by the next run."""
    ids = _rooms_in_play()
    # Rooms are drawn at random, so that on a crowded site each still gets its turn.
    rooms = read_rooms(random.sample(ids, min(len(ids), MOST_ROOMS_AT_ONCE))) if ids else {}
    rule_sets = {table.game.rules for each in rooms.values() for table in each.tables}
    odds, now = stored_odds.kept_odds({Rules(), *rule_sets}) if rooms else {}, clock.now()
    requests: list[Request] = []
    for each in rooms.values():
        try:
            requests += _requests(each.room, each.tables, odds, now)
        except Exception:
            log.exception("The bots of room %s could not decide", each.room.id)
    for start in range(0, len(requests), COMMANDS_IN_A_BATCH):
        writer.submit(requests[start : start + COMMANDS_IN_A_BATCH], wait=False)


def _rooms_in_play() -> list[str]:
    """The rooms with a bot and a running clock. A room that is paused or idle costs nothing."""
    # With EXISTS, PostgreSQL might read the members of every room that there ever was.
    rows = sql.look_up(
        "t.book",
        "tables_table t WHERE t.deadline IS NOT NULL AND t.book <> '' AND (SELECT p.id"
        " FROM tables_member m CROSS JOIN ledger_player p WHERE m.room_id = t.book"
        " AND p.id = m.player_id AND p.is_bot LIMIT 1) IS NOT NULL",
    )
    return list({room for (room,) in rows})


def _requests(
    room: Room, tables: list[Table], odds: Mapping[Rules, Odds], now: int
) -> Iterator[Request]:
    bots = set(room.bots)
    # In a room without an end, bots bet only while a person does, or it would never fall idle.
    may_bet = room.rounds is not None or any(
        spot.player not in bots for t in tables if t.stage != "ended" for spot in t.spots
    )
    for table in tables:
        if not clock.has_passed(PAUSE, table.last_clock_start, now):
            continue
        # The default game's chart stands in for the few seconds until a new game has its own.
        chart = odds.get(table.game.rules) or odds[Rules()]
        for bot in bots.intersection(table.holders.values()):
            for command in _commands(table, bot, chart, may_bet=may_bet):
                yield Request(table.id, command)


def _commands(table: Table, bot: int, odds: Odds, *, may_bet: bool) -> list[Command]:
    def command(play: Play, bets: dict[int, int] | None = None) -> Command:
        # A bot gives no client seed. If it did, the house could choose one that steers the cards.
        return Command(play, bot, secrets.token_hex(8), table.version, bets)

    funds = Funds(table.free_chips(bot))
    legal, _ = options(table, bot, funds)
    if "deal" in legal:
        return [command("deal")]
    if "bet" in legal and may_bet and not table.staked_by(bot):
        return [command("bet", _bets(table, bot, funds)), command("deal")]
    if "hit" in legal or "pass" in legal:
        return [command(odds.strategy.play(table, legal))]
    if "stand" in legal:  # A split ace that may take no card.
        return [command("split" if "split" in legal else "stand")]
    return []


def _bets(table: Table, bot: int, funds: Funds) -> dict[int, int]:
    rules = table.game.rules
    unit = min(funds.balance // UNITS_IN_A_STACK, rules.max_bet // max(UNITS_IN_A_BET))
    wanted = max(unit // CHIP * CHIP, rules.min_bet) * random.choice(UNITS_IN_A_BET)
    return {spot: min(wanted, most) for spot, most in largest_bets(table, bot, funds).items()}
