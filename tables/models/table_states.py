"""A table's state as its row stores it: `[VERSION, state]`, in JSON."""

import re

import msgspec

from ledger import store
from ledger.codec import Codec, encode
from tables.blackjack import events as e
from tables.blackjack.record import fold
from tables.blackjack.state import Table

# Raise this when the state's shape or meaning changes. Older rows are then folded again.
# A new last field needs no new version, if its default is right for every stored table.
VERSION = 2
Stored = tuple[int, Table]

CODEC = Codec(e.EVENTS)
OPENINGS = (e.RoundOpened.type, e.TableOpened.type)
_decode = msgspec.json.Decoder(Stored).decode

# A writer usually reads back the state that it wrote last. That state is reused only for exactly
# the same text, so it saves the decoding and can never differ from the database.
REMEMBERED_TABLES = 2048
_last_encoded: dict[str, tuple[str, Table]] = {}


def encode_state(table: Table) -> str:
    text = encode((VERSION, table)).decode()
    if len(_last_encoded) >= REMEMBERED_TABLES and table.id not in _last_encoded:
        _last_encoded.clear()
    _last_encoded[table.id] = text, table
    return text


def decode_state(table: str, version: int, text: str) -> Table:
    """The table at `version`. If `text` cannot be read, the round's events are folded again."""
    remembered = _last_encoded.get(table)
    if remembered and remembered[0] == text:
        return remembered[1]
    try:
        written_as, state = _decode(text)
        if written_as == VERSION:
            return state
    except msgspec.DecodeError:
        pass
    return fold_state(table, version)


def fold_state(table: str, version: int) -> Table:
    """The table at `version`, from the events of the round that was then open."""
    entries = store.read_from_last(f"table:{table}", OPENINGS, version)
    events = [(CODEC.decode(entry.type, entry.payload), entry.at) for entry in entries]
    *_, last = fold(table, entries[0].version, events)
    return last.table


def is_of_another_version(text: str) -> bool:
    """Release 0.1.0 wrote no version, so its states begin with the table's id."""
    return bool(re.match(rf'\[("|(?!{VERSION},)[0-9]+,)', text))
