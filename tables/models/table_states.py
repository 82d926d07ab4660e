"""A table's state as its row stores it: `[VERSION, state]`, in JSON."""

import re

import msgspec

from ledger import store
from ledger.codec import Codec, encode
from tables.blackjack import events as e
from tables.blackjack.record import fold
from tables.blackjack.state import Table

# Raise this when the same events fold to a state that an older row would not decode to.
VERSION = 2
Stored = tuple[int, Table]

CODEC = Codec(e.EVENTS)
OPENINGS = (e.RoundOpened.type, e.TableOpened.type)
_decode = msgspec.json.Decoder(Stored).decode


def encode_state(table: Table) -> str:
    return encode((VERSION, table)).decode()


def decode_state(table: str, version: int, text: str) -> Table:
    """The table at `version`. If `text` cannot be read, the round's events are folded again."""
    try:
        written_as, state = _decode(text)
        if written_as == VERSION:
            return state
    except msgspec.DecodeError:
        pass
    entries = store.read_from_last(f"table:{table}", OPENINGS, version)
    events = [(CODEC.decode(entry.type, entry.payload), entry.at) for entry in entries]
    *_, last = fold(table, entries[0].version, events)
    return last.table


def is_of_another_version(text: str) -> bool:
    """Release 0.1.0 wrote no version, so its states begin with the table's id."""
    return bool(re.match(rf'\[("|(?!{VERSION},)[0-9]+,)', text))
