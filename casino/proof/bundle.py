"""The evidence as one ZIP file, whose export, checkpoint and public key agree with each other."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.utils.timezone import localtime

from casino.proof.checking import ProgressCallback
from casino.proof.checkpoints import stored
from casino.proof.export import export_lines, latest_checkpoint_line, public_key_pem

_README = """\
This is the ledger of a Vingt-et-un casino, with its latest checkpoint and its public key.
To check it, unpack these files and run this in their folder. It needs no database.

    {command}

The last line of the result begins with OK or FAILED.

Keep checkpoints.jsonl and public-key.pem where the operator cannot reach them. Run the same
command with them on a later ledger.jsonl, and it also proves that nothing they signed has changed.
"""


class _Outbox:
    """A file that cannot seek, so that `zipfile` never goes back over what has been sent."""

    def __init__(self) -> None:
        self._unsent = BytesIO()

    def write(self, data: bytes, /) -> int:
        return self._unsent.write(data)

    def flush(self) -> None:
        """`zipfile` calls this, and there is nothing to do."""

    def close(self) -> None:
        """`zipfile` requires this, but never closes a file that it was given."""

    def take(self) -> bytes:
        data, self._unsent = self._unsent.getvalue(), BytesIO()
        return data


def verify_command(checkpoints: int) -> str:
    kept = " --checkpoint checkpoints.jsonl --public-key public-key.pem" if checkpoints else ""
    return f"casino verify ledger.jsonl{kept}"


def bundle_pieces(on_progress: ProgressCallback = lambda done, total: None) -> Iterator[bytes]:
    """Raises UnusableError at once, before the first piece, if the signing key is not there."""
    # The checkpoint is chosen before the export begins, so it signs no event that the export lacks.
    pem, newest = public_key_pem(), stored.newest_number()
    return _zipped(
        {
            "README.txt": [_README.format(command=verify_command(newest))],
            "public-key.pem": [pem],
            "checkpoints.jsonl": [latest_checkpoint_line()] if newest else [],
            "ledger.jsonl": export_lines(on_progress),
        }
    )


def _zipped(files: dict[str, Iterable[str]]) -> Iterator[bytes]:
    outbox = _Outbox()
    with ZipFile(outbox, "w") as archive:
        for name, texts in files.items():
            member = ZipInfo(name, localtime().timetuple()[:6])
            member.compress_type = ZIP_DEFLATED
            with archive.open(member, "w", force_zip64=True) as file:
                for text in texts:
                    file.write(text.encode())
                    if piece := outbox.take():
                        yield piece
    yield outbox.take()
