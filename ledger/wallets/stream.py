"""Wallets as streams, and stacks, which are wallets in a room's book that only its tables pay."""

from collections.abc import Collection
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import msgspec

from ledger import clock, sql
from ledger.codec import Codec, encode
from ledger.models import Head, Player, Stack, Transfer, Wallet
from ledger.stream import FeedItem, Stream
from ledger.wallets import events as e
from ledger.wallets.commands import Command
from ledger.wallets.decide import Holder, decide
from ledger.wallets.state import Terms, WalletState, evolve

STACK_PREFIX = "stack:"
decode_terms = msgspec.json.Decoder(Terms).decode
# What the operator's API calls each setter.
Side = Literal["player", "staff", "key"]
SIDES: dict[e.Setter, Side] = {"player": "player", "operator": "staff", "key": "key"}


def wallet_stream(player: int, book: str = "") -> str:
    """`book` is a room's id, or "" for the house."""
    return f"stack:{book}:{player}" if book else f"wallet:{player}"


def player_of(stream: str) -> int:
    return int(stream.rpartition(":")[2])


class WalletStream(Stream[WalletState, e.AnyEvent]):
    codec = Codec(e.EVENTS)
    head_model: ClassVar[type[Head]] = Wallet
    outlasts_restore = (e.LimitSet, e.BreakTaken, e.SuspensionChanged, e.AccountClosed)
    book = ""
    player_name: str | None = None

    @classmethod
    def blank(cls, key: Any, writes: sql.Writes) -> Self:
        return cls(wallet_stream(key), WalletState(key), writes)

    @classmethod
    def load(cls, keys: Collection[Any], writes: sql.Writes, *, lock: bool) -> dict[Any, Self]:
        """A player with no events yet gets an empty wallet."""
        wallets = {}
        rows, busy = sql.load_heads(
            "w.player_id, w.version, w.hash, w.at, w.balance, w.held, w.terms, p.username",
            "ledger_wallet w JOIN ledger_player p ON p.id = w.player_id"
            " WHERE w.player_id {keys} ORDER BY w.player_id",
            keys,
            lock="w" if lock else "",
        )
        for player, version, head, at, balance, held, terms, name in rows:
            state = WalletState(player, version, balance, held, decode_terms(terms))
            wallet = cls(wallet_stream(player), state, writes, version, head, at)
            wallet.player_name, wallet.busy = name, player in busy
            wallets[player] = wallet
        for player in keys:
            if player not in wallets:
                wallets[player] = cls.blank(player, writes)
        return wallets

    @cached_property
    def holder(self) -> Holder:
        return holder_of(self.state.player)

    def decide(self, command: Command, now: int) -> list[e.AnyEvent]:
        return decide(self.state, self.holder, command, now)

    def feed_item(self, event: e.AnyEvent) -> FeedItem | None:
        """The feed covers only outside players' wallets, and gives no staff name or reason."""
        item = _feed_item(event, self.state.terms)
        if item is None or not self.holder.is_outside:
            return None
        return item[0], {"player": self.state.player, **item[1]}

    def evolve(self, event: e.AnyEvent, at: int) -> WalletState:
        return evolve(self.state, event, at)

    def project(self, event: e.Event) -> None:
        if not isinstance(event, e.Payment):
            amount = event.amount if isinstance(event, e.Movement) else 0
            self.mark_notable(event.type, self.state.player, amount)
            if isinstance(event, e.ChipsTransferred):
                row = (self.state.player, self.version, event.reference)
                self.writes.rows[Transfer].append(row)

    def head_values(self) -> sql.Values:
        state = self.state
        return (state.player, state.balance, state.held, encode(state.terms).decode())

    def mark_ahead(self, event: e.Event, ahead: int) -> None:
        event.ahead = ahead

    def pay(self, event: e.AnyPayment, now: int, not_before: int = 0) -> None:
        """Appends a table's payment, after filling in the balance and held chips that result.

        `not_before` is the date of the table's event that caused it. A payment is never dated
        earlier, because searches for it start from that date.
        """
        self.at = max(self.at, not_before)
        after = evolve(self.state, event, now)
        event.balance, event.held = after.balance, after.held
        self.append(event, now, after)


def holder_of(player: int) -> Holder:
    account = Player.objects.get(pk=player)
    return Holder(account.is_outside, is_closed=not (account.is_active or account.is_staff))


def read_wallet_state(player: int) -> WalletState:
    return WalletStream.load([player], sql.Writes(), lock=False)[player].state


def _feed_item(event: e.Event, terms: Terms) -> FeedItem | None:
    match event:
        case e.BalanceAdjusted():
            return "balance.adjusted", {"amount": event.amount, "balance": event.balance}
        case e.ChipsTransferred():
            return "chips.transferred", {
                "reference": event.reference,
                "amount": event.amount,
                "balance": event.balance,
            }
        case e.LimitSet():
            return "limit.set", {
                "kind": event.kind,
                "setter": "player" if event.setter == "player" else "operator",
                "by": SIDES[event.setter],
                "value": event.value,
                "effective_at": clock.iso(event.effective_at),
            }
        case e.BreakTaken():
            return "break.taken", {"until": clock.iso(event.until)}
        case e.SuspensionChanged():
            return "suspension.changed", {
                "suspended": terms.suspended,
                "by": SIDES[event.setter],
                "suspended_by": [SIDES[setter] for setter in terms.suspended_by],
            }
        case e.AccountClosed():
            return "player.closed", {}
    return None


class StackStream(WalletStream):
    head_model = Stack

    def __init__(self, book: str, player: int, writes: sql.Writes) -> None:
        super().__init__(wallet_stream(player, book), WalletState(player), writes)
        self.book = book

    @classmethod
    def load(cls, keys: Collection[Any], writes: sql.Writes, *, lock: bool) -> dict[Any, Self]:
        """Each key is (book, player). No row is locked, because the lock on the table guards it.

        If two writers did append to one stack, the ledger's primary key would refuse the second.
        """
        stacks = {(book, player): cls(book, player, writes) for book, player in keys}
        ids = [stack.name.removeprefix(STACK_PREFIX) for stack in stacks.values()]
        columns = "book, player_id, version, hash, at, balance, held"
        rows = sql.look_up(columns, "ledger_stack WHERE id {keys}", ids)
        for book, player, *head, balance, held in rows:
            stack = stacks[book, player]
            stack.version, stack.hash, stack.at = head
            stack.state = WalletState(player, stack.version, balance, held)
        return stacks

    def project(self, event: e.Event) -> None:
        """A stack writes only its head row, so none of its events appears in a report."""

    def head_values(self) -> sql.Values:
        state = self.state
        return (
            self.name.removeprefix(STACK_PREFIX),
            state.player,
            self.book,
            state.balance,
            state.held,
        )
