"""Finds transfers that were made twice, whether in one wallet or in two."""

import sqlite3
from collections.abc import Iterable

from casino.proof.checks.findings import Findings

# A transfer's reference, and the stream and version of its event.
SeenTransfer = tuple[str, str, int]


class SeenTransfers:
    """Gathers every part's transfers in a temporary database, so that memory stays bounded."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE seen (reference, stream, version)")

    def add(self, transfers: Iterable[SeenTransfer]) -> None:
        self._database.executemany("INSERT INTO seen VALUES (?, ?, ?)", transfers)

    def report_repeats(self, findings: Findings) -> None:
        """Adding the same event twice is no fault."""
        first = None
        for seen in self._database.execute("SELECT DISTINCT * FROM seen ORDER BY 1, 2, 3"):
            if first and seen[0] == first[0]:
                message = f"Transfer {seen[0]} was also made in {first[1]}, version {first[2]}."
                findings.fault("transfer", message, seen[1], seen[2])
            else:
                first = seen

    def close(self) -> None:
        self._database.close()
