"""Where cards come from. An HMAC under the round's seed picks each one from those left."""

import hashlib
import hmac
from collections.abc import Callable
from functools import lru_cache
from operator import mul
from typing import NamedTuple, Protocol

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

from tables.blackjack.cards import CARDS, Card, Shoe, full_shoe, shoe_less
from tables.blackjack.state import Table

_POSITIONS = [bytes([position]) for position in range(len(CARDS))]


class Pledge(NamedTuple):
    """What a table publishes of a round's seed before any bet."""

    commitment: str
    nonce: str
    key: str


class Dealer(Protocol):
    """Everything secret or random that `decide` needs."""

    def card(self, table: Table, index: int) -> Card:
        """The card of the open round that is drawn at `index`, from 0."""

    def seed(self, table: Table) -> str | None:
        """The open round's seed in hex, or None if it cannot be known."""

    def pledge(self, table: str, number: int) -> Pledge:
        """Commits to a fresh seed for the round that is about to open."""


def commitment(seed: bytes) -> str:
    return hashlib.sha256(seed).hexdigest()


def key_fingerprint(key: bytes) -> str:
    return hmac.digest(key, b"fingerprint", "sha256")[:8].hex()


class _Mac:
    """HMAC-SHA256 under one key. With the standard library, a card takes over twice as long."""

    def __init__(self, key: bytes, prefix: str = "") -> None:
        self._started = HMAC(key, SHA256())
        self._started.update(prefix.encode())

    def of(self, text: str) -> bytes:
        mac = self._started.copy()
        mac.update(text.encode())
        return mac.finalize()


class Draws:
    """One round's cards in the order drawn. Each is worked out when it is first asked for."""

    def __init__(
        self, seed: bytes, table: str, number: int, client_seeds: str, shoe: Shoe, decks: int
    ) -> None:
        self._mac = _Mac(seed, f"{table}:{number}:{client_seeds}:")
        self._decks = decks
        self._left = _laid_out(shoe)
        self._cards: list[Card] = []

    def __getitem__(self, index: int) -> Card:
        cards = self._cards
        while len(cards) <= index:
            if not self._left:
                self._left = _laid_out(shoe_less(full_shoe(self._decks), cards))
            digest = self._mac.of(str(len(cards)))
            cards.append(CARDS[self._left.pop(int.from_bytes(digest) % len(self._left))])
        return cards[index]


def _laid_out(shoe: Shoe) -> bytearray:
    return bytearray(b"".join(map(mul, _POSITIONS, shoe)))


def client_seeds(table: Table) -> str:
    return ",".join([spot.client_seed for spot in table.spots])


def draws_for(table: Table, seed: bytes) -> Draws:
    decks = table.game.rules.decks
    return Draws(seed, table.id, table.round, client_seeds(table), table.shoe, decks)


class KeyedDealer:
    """Derives each seed from the dealing key and a public nonce, so no seed is ever stored."""

    def __init__(self, key: bytes, fresh_nonce: Callable[[], str]) -> None:
        self._mac = _Mac(key)
        self._fresh_nonce = fresh_nonce
        self.fingerprint = key_fingerprint(key)
        # Without this cache, each command would draw all of its round's earlier cards again.
        self._draws = lru_cache(maxsize=4096)(self._start_draws)

    def card(self, table: Table, index: int) -> Card:
        if table.key != self.fingerprint:
            raise RuntimeError(f"table {table.id} was opened under another dealing key")
        decks = table.game.rules.decks
        seeds = client_seeds(table)
        return self._draws(table.id, table.round, table.nonce, seeds, table.shoe, decks)[index]

    def seed(self, table: Table) -> str | None:
        if table.key != self.fingerprint:
            return None
        return self._seed(table.id, table.round, table.nonce).hex()

    def pledge(self, table: str, number: int) -> Pledge:
        nonce = self._fresh_nonce()
        return Pledge(commitment(self._seed(table, number, nonce)), nonce, self.fingerprint)

    def _seed(self, table: str, number: int, nonce: str) -> bytes:
        return self._mac.of(f"{table}:{number}:{nonce}")

    def _start_draws(
        self, table: str, number: int, nonce: str, seeds: str, shoe: Shoe, decks: int
    ) -> Draws:
        return Draws(self._seed(table, number, nonce), table, number, seeds, shoe, decks)
