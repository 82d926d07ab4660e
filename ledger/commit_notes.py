"""Remembers, outside the database, the last events that were committed on this machine.

A restored database holds every commit up to some moment, and none after it. A thread holds a slot
from before its commit until it has noted it, so each note is later than the one that it replaces.
If the database still has every note's event, it has all of this machine's earlier ones too.
"""

import mmap
import weakref
from pathlib import Path
from struct import Struct
from typing import BinaryIO, NamedTuple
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
    """One thread's access to the notes: it reads every slot, and writes only one that it holds.

    The file is mapped into memory, so that noting a commit needs no system call. A note survives if
    its process is killed, and the operating system writes it to the disk later.
    """

    _slot: int | None
    _lock_files: list[BinaryIO]

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        size = SLOTS * _SLOT_BYTES
        with (folder / "notes").open("a+b") as file:
            # Writing zeros reserves the space now, so notes can still be made if the disk fills up.
            file.write(bytes(max(size - file.tell(), 0)))
            file.flush()
            self._memory = mmap.mmap(file.fileno(), size)
        self.folder, self._slot = folder, None
        self._lock_files = []
        weakref.finalize(self, _close_all, self._lock_files)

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

    def hold_slot(self) -> int:
        """Locks the first slot that no other thread holds, unless this one has a slot already."""
        for slot in range(SLOTS) if self._slot is None else ():
            if slot == len(self._lock_files):
                self._lock_files.append((self.folder / f"{slot}.lock").open("ab"))
            if locks.lock(self._lock_files[slot], locks.LOCK_EX | locks.LOCK_NB):
                self._slot = slot
                break
        if self._slot is None:
            raise OSError(f"more than {SLOTS} threads are committing with {self.folder}")
        return self._slot

    def write(self, note: CommitNote) -> None:
        packed = _NOTE.pack(note.last_restore, note.stream.encode(), note.version, note.hash)
        start = self.hold_slot() * _SLOT_BYTES
        self._memory[start : start + _SLOT_BYTES] = _seal(packed)

    def release_slot(self) -> None:
        if self._slot is not None:
            locks.unlock(self._lock_files[self._slot])
            self._slot = None


def _close_all(files: list[BinaryIO]) -> None:
    for file in files:
        file.close()


def _seal(packed: bytes) -> bytes:
    return _USED + crc32(packed).to_bytes(4) + packed
