"""A table as a stream: how it is loaded, projected and reported in the feed."""

from collections.abc import Collection
from functools import lru_cache
from hashlib import blake2b
from typing import Self

from ledger import clock, sql
from ledger.stream import FeedItem, Stream
from tables import models
from tables.blackjack import events as e
from tables.blackjack.commands import Command
from tables.blackjack.evolve import evolve
from tables.blackjack.odds.alarm import Tally, tally_round
from tables.blackjack.state import Spot, Table, round_id
from tables.models.projections import OUTCOME_BITS
from tables.models.table_states import CODEC, decode_state, encode_state

QUARTER_HOUR = 15 * clock.MINUTE
_ENDINGS = {e.RoundSettled, e.RoundVoided}


def table_stream(table: str) -> str:
    return f"table:{table}"


def command_key(command: Command) -> int:
    """The hash of a command's player and id, by which a repeat is found.

    Eight bytes keep the index small. If two commands collide, the second is refused as `id_reused`,
    so no command is ever applied twice.
    """
    return _key_of(command.actor, command.id)


@lru_cache(maxsize=1024)  # A batch needs each key twice: to look for it, and to store it.
def _key_of(player: int | None, id: str | None) -> int:
    digest = blake2b(f"{player}:{id}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


class TableStream(Stream[Table, e.Event]):
    codec = CODEC
    head_model = models.Table
    # The key and first version of the command whose events are being projected.
    _open_command: tuple[int, int] | None = None

    @classmethod
    def blank(cls, key: str, writes: sql.Writes) -> Self:
        return cls(table_stream(key), Table(key), writes)

    @classmethod
    def load(cls, keys: Collection[str], writes: sql.Writes, *, lock: bool) -> dict[str, Self]:
        """A table that does not exist is left out."""
        rows, busy = sql.load_heads(
            "id, state, version, hash, at",
            "tables_table t WHERE id {keys} ORDER BY id",
            keys,
            lock="t" if lock else "",
        )
        tables = {
            table: cls(
                table_stream(table), decode_state(table, version, state), writes, version, head, at
            )
            for table, state, version, head, at in rows
        }
        for table in busy:
            tables[table].busy = True
        return tables

    def feed_item(self, event: e.Event) -> FeedItem | None:
        """Who won what in a round that has ended, with no card and no seed."""
        table = self.state
        # A room's rounds are left out, because readers would take its chips for the house's.
        if type(event) not in _ENDINGS or table.book:
            return None
        players: dict[int, dict[str, int]] = {}
        for spot in table.spots:
            own = players.setdefault(spot.player, {"player": spot.player, "staked": 0, "net": 0})
            if not table.voided:
                own["staked"] += spot.staked
                own["net"] += spot.net
        return "round.ended", {
            "id": round_id(table.id, table.round),
            "table": table.id,
            "game": table.game.name,
            "voided": table.voided,
            "players": list(players.values()),
        }

    def evolve(self, event: e.Event, at: int) -> Table:
        return evolve(self.state, event, at)

    def mark_ahead(self, event: e.Event, ahead: int) -> None:
        event.ahead = ahead

    def project(self, event: e.Event) -> None:
        if (command := event.command) is not None:
            self._close_command(self.version - 1)
            if command.id is not None:
                self._open_command = command_key(command), self.version
            elif command.reason is not None:
                self.mark_notable(command.type)
        if type(event) in _ENDINGS:
            self._summarise_round()

    def save_head(self) -> None:
        self._close_command(self.version)
        super().save_head()

    def head_values(self) -> sql.Values:
        table = self.state
        game = table.next_game or table.game
        closed = "closed" in table.paused_by
        state = encode_state(table)
        return table.id, table.owner, game.name, table.deadline, state, closed, table.book

    def _close_command(self, last_version: int) -> None:
        if self._open_command:
            key, first_version = self._open_command
            self.writes.rows[models.AcceptedCommand].append(
                (key, self.state.id, first_version, last_version)
            )
            self._open_command = None

    def _summarise_round(self) -> None:
        table, at, rows = self.state, self.at, self.writes.rows
        game, book = table.game, table.book
        everyone = whole, staked, outcomes = _figures(table, table.spots)
        rows[models.Round].append((
            at, whole.bet, staked, whole.net, table.round, table.opened_version, table.version,
            game.version, outcomes, table.voided, table.timed_out,
            round_id(table.id, table.round), table.id, game.name, book,
        ))  # fmt: skip
        players = dict.fromkeys([spot.player for spot in table.spots])
        for position, player in enumerate(players):
            spots = [spot for spot in table.spots if spot.player == player]
            own, staked, outcomes = everyone if len(players) == 1 else _figures(table, spots)
            money = (own.bet, staked, own.net)
            rows[models.Seat].append(
                (at, player, *money, table.round, outcomes, table.voided, table.id, book)
            )
            if not (table.voided or book):
                once = whole if position == 0 else Tally()
                self.writes.add_up(
                    models.Total,
                    (table.id, at - at % QUARTER_HOUR, player, game.name, game.version),
                    (1, once.rounds, *money, own.spot_squares, own.round_squares, own.net_squares,
                     once.round_squares, once.net_squares),
                )  # fmt: skip


def _figures(table: Table, spots: Collection[Spot]) -> tuple[Tally, int, int]:
    """For these spots: the tally of bets and net, the total staked, and their OUTCOME_BITS."""
    if table.voided:
        return Tally(), 0, 0
    staked = net = outcomes = 0
    for spot in spots:
        staked, net = staked + spot.staked, net + spot.net
        for hand in spot.hands:
            outcomes |= OUTCOME_BITS[hand.outcome] if hand.outcome else 0
    return tally_round([spot.bet for spot in spots], net), staked, outcomes
