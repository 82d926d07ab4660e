"""Remembers, outside the database, the last event that each writer on this machine committed.

A restored database holds every commit up to some moment, and none after it. So if it still has a
writer's last event, it has all of that writer's earlier ones too.
"""

import mmap
import weakref
from pathlib import Path
from struct import Struct
from typing import NamedTuple
from zlib import crc32

from django.core.files import locks

SLOTS = 256
_NOTE = Struct(">q128sq32s")
_USED = b"\1"
_SLOT_BYTES = len(_USED) + 4 + _NOTE.size


class CommitNote(NamedTuple):
    # The number of the latest restore when the note was made. Once a later restore is recorded, the
    # note is ignored, because the loss of its event has been dealt with.
    last_restore: int
    stream: str
    version: int
    hash: bytes


class CommitNotes:
    """One writer's access to the notes: it reads every slot, and writes only its own.

    The file is mapped into memory, so that noting a commit needs no system call. A note survives if
    its process is killed, and the operating system writes it to the disk later.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        size = SLOTS * _SLOT_BYTES
        with (folder / "notes").open("a+b") as file:
            # Writing zeros reserves the space now, so notes can still be made if the disk fills up.
            file.write(bytes(max(size - file.tell(), 0)))
            file.flush()
            self._memory = mmap.mmap(file.fileno(), size)
        self._start = self._claim_slot(folder) * _SLOT_BYTES

    def read(self) -> list[CommitNote]:
        notes = []
        for slot in range(len(self._memory[::_SLOT_BYTES].rstrip(b"\0"))):
            sealed = self._memory[slot * _SLOT_BYTES : (slot + 1) * _SLOT_BYTES]
            packed = sealed[-_NOTE.size :]
            # A slot that is being written at this moment fails its checksum, as an empty one does.
            if sealed == _seal(packed):
                last_restore, stream, version, hash = _NOTE.unpack(packed)
                notes.append(CommitNote(last_restore, stream.rstrip(b"\0").decode(), version, hash))
        return notes

    def write(self, note: CommitNote) -> None:
        packed = _NOTE.pack(note.last_restore, note.stream.encode(), note.version, note.hash)
        self._memory[self._start : self._start + _SLOT_BYTES] = _seal(packed)

    def _claim_slot(self, folder: Path) -> int:
        """Locks the first slot that no running writer holds, and returns its number.

        The note of the slot's previous owner stays there until this writer replaces it.
        """
        for slot in range(SLOTS):
            claim = (folder / f"{slot}.lock").open("ab")
            if locks.lock(claim, locks.LOCK_EX | locks.LOCK_NB):
                weakref.finalize(self, claim.close)
                return slot
            claim.close()
        raise OSError(f"more than {SLOTS} writers are using {folder}")


def _seal(packed: bytes) -> bytes:
    return _USED + crc32(packed).to_bytes(4) + packed
