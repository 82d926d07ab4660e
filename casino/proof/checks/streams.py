"""The checks that need only one stream. Facts to compare across streams go into `Books`."""

from collections.abc import Iterable

from casino.proof.checks.books import (
    BALANCES,
    CASHIER,
    HELD,
    ROOM_CHIPS,
    ROOM_HELD,
    TRANSFERRED_IN,
    TRANSFERRED_OUT,
    Books,
    StatedPayment,
)
from casino.proof.checks.findings import in_chips
from casino.proof.checks.fold import Fold
from casino.proof.checks.protection import ProtectionCheck
from casino.proof.checks.redeal import Redeal
from casino.proof.checks.room import RoomCheck
from ledger.chain import Entry
from ledger.wallets import events as wallet
from ledger.wallets.stream import WalletStream
from tables.blackjack.rules import Game
from tables.rooms.stream import RoomStream
from tables.streams.casino import CASINO, KeyInstalled, SiteRestored
from tables.streams.game import GameCreated, GameStream, RulesChanged
from tables.streams.table import TableStream

# Every audit reads the streams with these prefixes from their start, because other streams are
# checked against them. Only operators add to them, so they stay short.
KINDS_ALWAYS_READ = (CASINO, "game:")


def check_stream(fold: Fold, entries: Iterable[Entry], books: Books) -> None:
    match fold.stream:
        case TableStream():
            Redeal(fold, books).read(entries)
        case WalletStream() as stream:
            _check_wallet(fold, stream, entries, books)
        case RoomStream() as stream:
            RoomCheck(fold, stream, books.ties).read(entries)
        case GameStream() as stream:
            _check_game(fold, stream, entries, books)
        case _:
            _check_casino(fold, entries, books)


def _check_wallet(fold: Fold, stream: WalletStream, entries: Iterable[Entry], books: Books) -> None:
    # One wrong amount puts every later balance off by the same drift, and is reported only once.
    drift = (0, 0)
    book, protection = stream.book, ProtectionCheck(fold)
    for entry, event in fold.events(entries):
        if book and not isinstance(event, wallet.Payment):
            message = f"Only a room's tables may change a stack, and this is a {entry.type} event."
            fold.fault("balance", message, entry.version)
        elif not (book or fold.broken):  # A broken stream may lack the end of a suspension.
            protection.check(entry, event, stream.state)
        if type(event) is wallet.BalanceAdjusted and event.approver in (
            event.actor,
            stream.state.player,
        ):
            message = "This adjustment was approved by its own requester, or by the wallet's owner."
            fold.fault("balance", message, entry.version)
        is_new = entry.version > fold.booked_version
        if is_new and isinstance(event, wallet.Payment):
            books.wallet_books(StatedPayment.of(book, stream.state.player, event), entry.version)
        elif is_new and type(event) is wallet.ChipsTransferred:
            books.transfers.append((event.reference, fold.name, entry.version))
            fold.chips[TRANSFERRED_IN if event.amount > 0 else TRANSFERRED_OUT] += abs(event.amount)
        if fold.absorb(entry, event) and isinstance(event, wallet.Movement):
            summed = stream.state
            if is_new and not book and not isinstance(event, wallet.Payment):
                fold.chips[CASHIER] += event.amount
            before, drift = drift, (event.balance - summed.balance, event.held - summed.held)
            if drift not in (before, (0, 0)):
                message = (
                    f"This event states a balance of {in_chips(event.balance)} with "
                    f"{in_chips(event.held)} held, but the amounts add up to "
                    f"{in_chips(summed.balance)} with {in_chips(summed.held)} held."
                )
                fold.fault("balance", message, entry.version)
    balance, held = stream.state.balance, stream.state.held
    if book:
        fold.chips[ROOM_CHIPS + book], fold.chips[ROOM_HELD + book] = balance + held, held
    else:
        fold.chips[BALANCES], fold.chips[HELD] = balance, held
    fold.on_rest(fold, protection.memory)


def _check_game(fold: Fold, stream: GameStream, entries: Iterable[Entry], books: Books) -> None:
    for entry, event in fold.events(entries):
        before = event.before if isinstance(event, RulesChanged) else event.rules
        if isinstance(event, GameCreated):
            before = None
        if before != (stream.state.rules if entry.version > 1 else None):
            fold.fault("rules", "This does not follow from the rules before it.", entry.version)
        fold.absorb(entry, event)
        books.games.add(Game(stream.state.name, entry.version, event.rules))


def _check_casino(fold: Fold, entries: Iterable[Entry], books: Books) -> None:
    for entry, event in fold.events(entries):
        fold.absorb(entry, event)
        if isinstance(event, KeyInstalled):
            books.keys_replaced |= books.keys - {event.key}
            books.keys.add(event.key)
        elif isinstance(event, SiteRestored):
            books.restored_at = entry.at
            if event.number and event.number <= max(books.restores, default=0):
                fold.fault("proof", "This restore's number is not a new one.", entry.version)
            books.restores[event.number or 1] = event.number != 0
