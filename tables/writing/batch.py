"""Decides a list of requests in memory for one unit of work to commit together."""

import logging
from collections.abc import Sequence

from ledger import clock, sql, store
from ledger.chain import Entry
from ledger.refusals import Refusal, RefusedError
from ledger.wallets.stream import WalletStream
from ledger.work import Work
from tables import models
from tables.blackjack.commands import Command
from tables.blackjack.decide import Decision, decide
from tables.blackjack.legality import UNLIMITED
from tables.blackjack.refusals import EXCLUDED, STALE
from tables.blackjack.state import Table
from tables.reading.access import may_sit_at
from tables.reading.snapshots import TableSnapshot
from tables.streams import money
from tables.streams.casino import CASINO, CasinoStream
from tables.streams.money import Payments
from tables.streams.table import TableStream, command_key, table_stream
from tables.wording import stops
from tables.writing import dealing, heartbeat
from tables.writing.floor import Directives
from tables.writing.messages import BUSY, ID_REUSED, NOT_FOUND, TABLE_FAILED, Request, WriteResult

log = logging.getLogger(__name__)

BATCH_LIMIT = 256


def run(work: Work, requests: Sequence[Request], *, serving: bool) -> list[WriteResult]:
    """Decides the requests in a unit of work. No result may be shown unless that unit commits.

    The results are in order. There is one for each request, and one for each thing that a table did
    by itself, such as timing out.
    """
    batch = _Batch(work, requests, serving)
    for request in requests:
        batch.handle(request)
    batch.payments.pay_stacks(work)
    return batch.results


class _Batch:
    def __init__(self, work: Work, requests: Sequence[Request], serving: bool) -> None:
        self.work, self.serving = work, serving
        # Rows that another transaction has locked are skipped, so a batch never waits or deadlocks.
        self.tables = work.take(TableStream, {request.table for request in requests})
        busy = {table for table, stream in self.tables.items() if stream.busy}
        commands = [r.command for r in requests if r.command and r.table not in busy]
        plays = [command for command in commands if command.id is not None]
        players = {play.actor for play in plays if play.actor is not None}
        # A member who is about to be seated has no spot yet, but the view needs their name.
        players.update([command.player for command in commands if command.player])
        for stream in self.tables.values():
            if not stream.busy:
                players.update(stream.state.holders.values())
        self.wallets = work.take(WalletStream, players)
        self.names = {p: w.player_name for p, w in self.wallets.items() if w.player_name}
        self.busy_wallets = {player for player, wallet in self.wallets.items() if wallet.busy}
        # Once a player is told BUSY at a table, their later commands there must not overtake it.
        self.held_up: set[tuple[str, int | None]] = set()
        # Giving a shared table a game takes the casino's lock, as a change of rules does. The
        # change is therefore checked against every shared table of its game.
        self.games_busy = any(c.sets_shared_game for c in commands) and (
            work.take(CasinoStream, [CASINO])[CASINO].busy
        )
        self.accepted = _accepted_before(plays)
        self.directives = Directives.read()
        work.feed_has_readers = self.directives.feed_has_readers
        work.last_restore = self.directives.last_restore
        self.dealer = dealing.dealer_for(self.directives.key)
        self.now = clock.now()
        if serving and self.directives.beat_is_ahead(self.now):
            # The clock has just gone back. A heartbeat at this earlier time means that, if the
            # clock is put forward again, the jump counts as an outage and times no player out.
            heartbeat.beat()
            self.directives, self.now = Directives.read(), clock.now()
        self.results: list[WriteResult] = []
        self.payments = Payments(self.wallets, self.now)

    def handle(self, request: Request) -> None:
        command, stream = request.command, self.tables.get(request.table)
        if stream is None and command and command.type == "open":
            stream = self.work.begin(TableStream, request.table)
        if stream is None or not _may_reach(stream.state, command):
            self.results.append(WriteResult(request, refusal=NOT_FOUND))
        elif stream.busy or (command and self._must_wait(request.table, command)):
            self.results.append(WriteResult(request, refusal=BUSY))
        elif command and command.id is not None and (first := self._first_answer(command)):
            self._repeat(request, stream, first)
        elif stream.version and (obstacle := self._catch_up(stream, request.arrived_at)):
            self.results.append(WriteResult(request, refusal=obstacle))
        elif command is None:
            table = stream.state
            before = table if request.announce else None
            self.results.append(WriteResult(request, self._snapshot(table, None), before=before))
        elif refusal := self._apply(stream, self.directives.with_current_rules(command), request):
            self._refuse(request, command, stream.state, refusal)

    def _must_wait(self, table: str, command: Command) -> bool:
        if command.id is None:
            return self.games_busy and command.sets_shared_game
        return command.actor in self.busy_wallets or (table, command.actor) in self.held_up

    def _first_answer(self, command: Command) -> Sequence[Entry] | None:
        return self.accepted.get((command.actor, command.id))

    def _repeat(self, request: Request, stream: TableStream, entries: Sequence[Entry]) -> None:
        """Answers a command whose id was used before. Only an exact repeat gets its events."""
        first = entries[0]
        command = stream.codec.decode(first.type, first.payload).command
        snapshot = self._snapshot(stream.state, request.command)
        if first.stream == stream.name and command == request.command:
            self.results.append(WriteResult(request, snapshot, entries))
        else:
            self.results.append(WriteResult(request, snapshot, refusal=ID_REUSED))

    def _catch_up(self, stream: TableStream, arrived_at: int) -> Refusal | None:
        """Applies what is due at the table: the casino's orders, and then its deadline.

        These are separate commands, so they stand even if the caller's own is refused. Returns a
        refusal only if one of them could not be decided.
        """
        for order in self.directives.orders(stream.state):
            if _is_obstacle(refusal := self._apply(stream, order, None)):
                return refusal
        due = self.directives.clock_order(stream.state, self.now, arrived_at, serving=self.serving)
        if due is None:
            return None
        if not self.busy_wallets.isdisjoint(stream.state.holders.values()):
            # A seated player may have acted in time, and still be waiting for their wallet's lock.
            return BUSY
        refusal = self._apply(stream, due, None)
        return refusal if _is_obstacle(refusal) else None

    def _apply(
        self, stream: TableStream, command: Command, request: Request | None
    ) -> Refusal | None:
        before, now = stream.state, self.now
        funds = UNLIMITED
        if command.id is not None and command.actor is not None:
            funds = money.funds_at(before, self.wallets[command.actor].state, now)
        try:
            decision = decide(
                before, command, now, self.dealer, funds, self.directives.last_restore
            )
        except RefusedError as error:
            if funds is UNLIMITED or command.actor is None:
                return error.refusal
            return stops.explained(error.refusal, self.wallets[command.actor].state, now)
        except Exception:
            # `decide` changes nothing, so its failure costs only this command.
            log.exception("Table %s could not decide %s", before.id, command.type)
            return TABLE_FAILED
        if funds is UNLIMITED and money.stakes_for_excluded(decision.events, self.wallets, now):
            # The time-out waits until the room has unseated the member. Dealing without them would
            # show the other players that this member is excluded, and has not simply left.
            return EXCLUDED
        if self.busy_wallets and any(
            money.pays(event) and event.player in self.busy_wallets for event in decision.events
        ):
            return BUSY
        entries = self._record(stream, decision, now)
        self.tables[before.id] = stream
        if command.id is not None:
            self.accepted[command.actor, command.id] = entries
        snapshot = self._snapshot(stream.state, command, before)
        self.results.append(WriteResult(request, snapshot, entries, before=before))
        return None

    def _record(self, stream: TableStream, decision: Decision, now: int) -> list[Entry]:
        entries = []
        for event, table in zip(decision.events, decision.states, strict=True):
            entries.append(self.work.append(stream, event, now, table))
            if money.pays(event):
                self.payments.make(event, stream)
        return entries

    def _refuse(self, request: Request, command: Command, table: Table, refusal: Refusal) -> None:
        if refusal == STALE:
            late = (table.id, command.version, command.actor, command.type, request.arrived_at)
            self.work.writes.rows[models.LateCommand].append(late)
        elif refusal == BUSY:
            self.held_up.add((table.id, command.actor))
        snapshot = None if _is_obstacle(refusal) else self._snapshot(table, command)
        self.results.append(WriteResult(request, snapshot, refusal=refusal))

    def _snapshot(
        self, table: Table, command: Command | None, before: Table | None = None
    ) -> TableSnapshot:
        wallets = self.wallets
        wallet_states = {
            spot.player: wallets[spot.player].state for spot in (before or table).spots
        }
        if command and command.actor is not None and command.actor in wallets:
            wallet_states[command.actor] = wallets[command.actor].state
        return TableSnapshot(table, wallet_states, self.names)


def _is_obstacle(refusal: Refusal | None) -> bool:
    """Whether the command could not be judged, as opposed to being judged and refused."""
    return refusal is not None and refusal.kind in ("failed", "busy")


def _may_reach(table: Table, command: Command | None) -> bool:
    """Only a player's command, which has an id, can be denied access to a table."""
    return command is None or command.id is None or may_sit_at(table, command.actor)


def _accepted_before(
    plays: Sequence[Command],
) -> dict[tuple[int | None, str | None], Sequence[Entry]]:
    """The events of each command that was accepted earlier, by its player and id."""
    if not plays:
        return {}
    by_key = {command_key(play): (play.actor, play.id) for play in plays}
    rows = sql.look_up(
        'key, "table", first_version, last_version',
        "tables_receipt WHERE key {keys}",
        list(by_key),
    )
    return {
        by_key[key]: list(store.read(table_stream(table), first, last))
        for key, table, first, last in rows
    }
