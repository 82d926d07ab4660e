"""Loads and locks wallets, and projects their events."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import ClassVar

import msgspec
from django.db import transaction

from ledger import sql, waiting
from ledger.codec import Codec, encode
from ledger.models import Event, Head, Transfer, Wallet
from ledger.stream import Stream
from ledger.wallets import events as e
from ledger.wallets import feed_items
from ledger.wallets.state import Terms, WalletState, evolve

decode_terms = msgspec.json.Decoder(Terms).decode


def wallet_stream(player: int, book: str = "") -> str:
    """`book` is a room's id, or "" for the house."""
    return f"stack:{book}:{player}" if book else f"wallet:{player}"


class WalletStream(Stream[WalletState, e.AnyEvent]):
    codec = Codec(e.EVENTS)
    head_model: ClassVar[type[Head]] = Wallet
    book = ""
    player_name: str | None = None

    @classmethod
    def blank(cls, player: int, writes: sql.Writes) -> "WalletStream":
        return cls(wallet_stream(player), WalletState(player), writes)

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

    def move(self, event: e.AnyMovement, now: int, not_before: int = 0) -> None:
        """Appends a movement, after filling in the balance and held chips that result.

        `not_before` is the date of the table's event that caused it. A payment is never dated
        earlier, because searches for it start from that date.
        """
        self.at = max(self.at, not_before)
        after = evolve(self.state, event, now)
        event.balance, event.held = after.balance, after.held
        self.append(event, now, after)


def load_wallets(
    players: Collection[int], writes: sql.Writes, *, lock: bool
) -> dict[int, WalletStream]:
    """Each player's wallet, which is empty if they have no events yet.

    With `lock`, a wallet that another transaction has locked is marked `busy`.
    """
    wallets = {}
    rows, busy = sql.load_heads(
        "w.player_id, w.version, w.hash, w.at, w.balance, w.held, w.terms, p.username",
        "ledger_wallet w JOIN ledger_player p ON p.id = w.player_id"
        " WHERE w.player_id {keys} ORDER BY w.player_id",
        players,
        lock="w" if lock else "",
    )
    for player, version, head, at, balance, held, terms, name in rows:
        state = WalletState(player, version, balance, held, decode_terms(terms))
        wallet = WalletStream(wallet_stream(player), state, writes, version, head, at)
        wallet.player_name, wallet.busy = name, player in busy
        wallets[player] = wallet
    for player in players:
        if player not in wallets:
            wallets[player] = WalletStream.blank(player, writes)
    return wallets


def read_wallet_state(player: int) -> WalletState:
    return load_wallets([player], sql.Writes(), lock=False)[player].state


@contextmanager
def locked_wallet(player: int) -> Iterator[WalletStream]:
    """Locks a wallet and commits what is appended to it, for changes that involve no table."""
    writes = sql.Writes()

    def lock() -> WalletStream | None:
        wallet = load_wallets([player], writes, lock=True)[player]
        return None if wallet.busy else wallet

    with transaction.atomic():
        wallet = waiting.until_free(wallet_stream(player), lock)
        yield wallet
        for _, _, kind, at, payload, _ in writes.rows[Event]:
            feed_items.publish(player, wallet.codec.decode(kind, payload), at)
        wallet.save_head()
        writes.flush()
