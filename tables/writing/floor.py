"""What the casino asks of every table, which each table applies before it takes a command.

A change of rules, a pause or a restore therefore takes effect as soon as its one event commits,
however many tables there are, and even if the process then crashes.
"""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ledger import clock, feed, sql
from tables import models
from tables.blackjack.commands import Command
from tables.blackjack.state import Table

OUTAGE = 3 * clock.SECOND  # A longer gap in the heartbeat means that the site was down.
# The clocks of a site's machines are taken to differ by no more than this.
CLOCK_SKEW = clock.SECOND


class Directives(Struct):
    """What every table must obey: the casino's state, the heartbeat and each game's version."""

    paused: bool
    key: str
    void_before: int
    last_restore: int
    beat_at: int | None
    up_since: int | None
    game_versions: dict[str, int]
    retired_games: set[str]
    feed_has_readers: bool

    @classmethod
    def read(cls) -> "Directives":
        # The conditions on `id` tell PostgreSQL that these are single rows. Without them it expects
        # millions, and spends time compiling the query.
        rows = sql.look_up(
            "f.paused, f.key, f.void_before, f.last_restore, p.beat_at, p.up_since, g.name,"
            f" g.version, g.retired, {feed.HAS_READERS_SQL}",
            "tables_floor f LEFT JOIN tables_pulse p ON p.id = 1"
            " LEFT JOIN tables_game g ON true WHERE f.id = 1",
        )
        if not rows:
            raise LookupError("the casino's projection is missing; run `casino rebuild`")
        paused, key, void_before, last_restore, beat_at, up_since = rows[0][:6]
        versions = {row[6]: row[7] for row in rows}
        retired = {row[6] for row in rows if row[8]}
        return cls(
            bool(paused), key, void_before, last_restore, beat_at, up_since, versions, retired,
            feed_has_readers=bool(rows[0][9]),
        )  # fmt: skip

    def is_down(self, now: int) -> bool:
        return self.beat_at is not None and clock.has_passed(OUTAGE, self.beat_at, now)

    def beat_is_ahead(self, now: int) -> bool:
        return self.beat_at is not None and self.beat_at > now + OUTAGE

    def orders(self, table: Table) -> Iterator[Command]:
        """The commands that bring a table into line with its game's rules and with the casino."""
        game = table.next_game or table.game
        # A tournament is played out by the rules that it began with, even if its game is retired.
        follows_game = not table.in_tournament
        retired = follows_game and game.name in self.retired_games
        if follows_game and not retired and game.version < self.game_versions.get(game.name, 0):
            yield Command("change_game", game=models.Game.objects.get(name=game.name).current)
        if table.stage != "ended" and (table.key != self.key or self._predates_restore(table)):
            yield Command("void", round=table.round)
        if self.paused != ("casino" in table.paused_by):
            yield Command("pause" if self.paused else "resume", scope="casino")
        if retired != ("retired" in table.paused_by):
            yield Command("pause" if retired else "resume", scope="retired")

    def with_current_rules(self, command: Command) -> Command:
        """The command with its game's latest rules, which may be newer than the caller's copy."""
        # A room keeps the rules that it gave, since it has checked its stacks against those.
        game = None if command.seating else command.game
        if game is None or game.version >= self.game_versions.get(game.name, 0):
            return command
        return replace(command, game=models.Game.objects.get(name=game.name).current)

    def _predates_restore(self, table: Table) -> bool:
        if table.last_restore >= self.last_restore:
            return False
        # Release 0.1.0 did not number its restores. If it recorded the last one, only the times can
        # tell whether the round was opened before it.
        return not self.void_before or table.opened_at < self.void_before

    def clock_order(
        self, table: Table, now: int, arrived_at: int, *, serving: bool
    ) -> Command | None:
        """The command that the table's deadline calls for, if any: a time-out or a fresh clock.

        Time during which the site was down, or its clock was wrong, counts against no player.
        Lateness goes by `arrived_at`, so waiting in the queue never makes a player late. `serving`
        is true in the writer's process, while it knows that players can reach the site.
        """
        deadline = table.deadline
        if deadline is None:
            return None
        for_a_player = table.clock_started is not None and table.stage != "ended"
        up_since = self.up_since or 0
        interrupted = for_a_player and (table.clock_started or 0) < up_since
        if interrupted and up_since <= now:
            return Command("restart_clock")
        if interrupted or started_ahead(table, now):
            # A worker whose clock is behind the heartbeat may be the one that is wrong. If it
            # restarted the turn by that clock, the turn would be cut short.
            return None if not serving and self.beat_is_ahead(now) else Command("restart_clock")
        if min(now, arrived_at) < deadline:
            return None
        if for_a_player and self.beat_at is not None and self.beat_at < deadline:
            if not serving:
                # A worker cannot tell whether players were able to act, so it waits for a heartbeat
                # that is later than the deadline.
                return None
            if self.is_down(arrived_at):
                return Command("restart_clock")
        return Command("time_out")


def started_ahead(table: Table, now: int) -> bool:
    """Whether the clock has gone back since the table's deadline was set."""
    return table.last_clock_start > now + CLOCK_SKEW
