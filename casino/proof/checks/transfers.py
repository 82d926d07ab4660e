"""Finds transfers that were made twice, whether in one wallet or in two."""

from collections.abc import Iterable

from casino.proof.checks.findings import Findings
from casino.proof.scratch import Scratch

# A transfer's reference, and the stream and version of its event.
SeenTransfer = tuple[str, str, int]


class SeenTransfers:
    """Gathers every part's transfers, because two wallets may be checked in different parts."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        scratch.create({"transfer": ("reference", "stream", "version")})

    def add(self, transfers: Iterable[SeenTransfer]) -> None:
        self._scratch.add("transfer", transfers)

    def report_repeats(self, findings: Findings) -> None:
        """An event that was added twice, from its stream and from its row, counts once."""
        first = None
        for seen in self._scratch.execute("SELECT DISTINCT * FROM transfer ORDER BY 1, 2, 3"):
            if first and seen[0] == first[0]:
                message = f"Transfer {seen[0]} was also made in {first[1]}, version {first[2]}."
                findings.fault("transfer", message, seen[1], seen[2])
            else:
                first = seen
