"""Remembers, outside the database, what a restore must not undo.

It holds a copy of each event that took rights away or gave them back, and the highest player
number. People appear only as ids, and no reason is copied, so it holds no name and no secret.
"""

import os
from collections.abc import Hashable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files import locks
from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from ledger.chain import Entry

_PROGRESS_BYTES = 96  # The record is padded to this size, so that one write replaces all of it.
_NOT_APPLIED = -1  # No restore has this number, so it marks a journal as not yet applied.


class Line(Struct, omit_defaults=True):
    """A copy of one event. `version` is 0 if an earlier release made the change without one."""

    stream: str
    version: int
    hash: str
    type: str
    fields: dict[str, Any]
    is_given_up: bool = False  # A restore lost the line's account, and an alarm has said so.


class Progress(Struct):
    # The latest restore after which the journal was applied. It is None until the journal has been
    # started from what the database holds.
    restore: int | None = None
    highest_player: int = 0


def line_for(entry: Entry) -> Line:
    fields = json.decode(entry.payload) | {"reason": ""}
    fields.pop("command", None)  # A room's command may hold a reason too.
    return Line(entry.stream, entry.version, bytes(entry.hash).hex(), entry.type, fields)


def subject_of(line: Line) -> Hashable:
    """What a line is about. A later line about the same thing replaces it."""
    # `until` is part of the subject, so that a shorter break never replaces a longer one.
    parts = "account", "invitation", "setter", "kind", "until", "revoked_label", "player"
    return line.stream, line.type, *[line.fields.get(part) for part in parts]


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lines, self._progress = folder / "journal.jsonl", folder / "journal-progress.json"

    def add(self, lines: Iterable[Line]) -> None:
        # Starting with a line break keeps these apart from a line that a power cut left unfinished.
        with self._lines.open("ab", buffering=0) as file:
            file.write(b"".join([b"\n" + json.encode(line) for line in lines]))
            os.fsync(file.fileno())

    def read(self) -> list[Line]:
        lines = []
        for text in self._lines.read_bytes().splitlines() if self._lines.exists() else ():
            with suppress(DecodeError):
                lines.append(json.decode(text, type=Line))
        return lines

    def take_in(self, other: "Journal") -> None:
        """Adds what another database's journal has and this one lacks. The other is only read."""
        held = {json.encode(line) for line in self.read()}
        self.add(line for line in other.read() if json.encode(line) not in held)
        theirs = other.progress()
        is_started_now = self.progress().restore is None and theirs.restore is not None
        self.advance(restore=_NOT_APPLIED if is_started_now else None, player=theirs.highest_player)

    def progress(self) -> Progress:
        try:
            return json.decode(self._progress.read_bytes(), type=Progress)
        except (FileNotFoundError, DecodeError):
            return Progress()

    def advance(self, *, restore: int | None = None, player: int = 0) -> None:
        self._progress.touch()
        with self._progress.open("r+b", buffering=0) as file:
            locks.lock(file, locks.LOCK_EX)
            known = self.progress()
            known = replace(known, highest_player=max(known.highest_player, player))
            if restore is not None:
                known = replace(known, restore=restore)
            file.write(json.encode(known).ljust(_PROGRESS_BYTES))
