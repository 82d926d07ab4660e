"""Checks that the ledger holds each receipt's round, as it was signed."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from casino.proof.checks.findings import Findings
from casino.proof.receipts.format import Receipt, unsigned_receipt
from ledger.chain import Entry

_RESTORED = "A restore from a backup older than the round, or an export older than it, does this."


class ReceiptMatcher:
    """Matches the receipts whose streams are named from `since` up to `until`."""

    def __init__(self, receipts: Iterable[Receipt], since: str, until: str | None) -> None:
        self._found: list[tuple[Receipt, list[Entry]]] = [
            (receipt, [])
            for receipt in receipts
            if since <= receipt.stream and (until is None or receipt.stream < until)
        ]

    def watching(self, stream: str, entries: Iterable[Entry]) -> Iterable[Entry]:
        """Yields the entries unchanged, and keeps those of any round that has a receipt."""
        rounds = [(receipt, kept) for receipt, kept in self._found if receipt.stream == stream]
        return _keeping(entries, rounds) if rounds else entries

    def report(self, findings: Findings) -> None:
        for receipt, entries in self._found:
            if problem := _problem(receipt, entries):
                message = f"Round {receipt.receipt} {problem}"
                findings.fault("receipt", message, receipt.stream, receipt.version)
            else:
                findings.receipts += 1


def _keeping(
    entries: Iterable[Entry], rounds: Sequence[tuple[Receipt, list[Entry]]]
) -> Iterator[Entry]:
    for entry in entries:
        for receipt, kept in rounds:
            if entry.version == receipt.first_version + len(kept) <= receipt.version:
                kept.append(entry)
        yield entry


def _problem(receipt: Receipt, entries: Sequence[Entry]) -> str | None:
    if not entries or entries[-1].version != receipt.version:
        return f"has a receipt, but its events are missing from the ledger. {_RESTORED}"
    try:
        found = unsigned_receipt(entries, receipt.key)
    except Exception:
        # Folding checks nothing, so forged events can make it fail in any way.
        found = None
    signed = replace(receipt, signature="")
    if found == signed:
        return None
    if found and replace(found, hash=signed.hash) == signed:
        return "has the result on its receipt, but the table's history up to it has been rewritten."
    return f"is not in the ledger as its receipt states it. {_RESTORED}"
