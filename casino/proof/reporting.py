"""Findings as lines for a person."""

from collections.abc import Iterator, Mapping

from casino.proof.checks.findings import COMMAND_LINE, MOST_LISTED, SITE, Findings, printable
from casino.proof.randomness import randomness_lines, report_on

_VOIDED_BY = {
    SITE: "the site itself, after a restore or a new dealing key",
    COMMAND_LINE: "the command line",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def fault_lines(findings: Findings, label: str = "FAULT") -> Iterator[str]:
    for fault in findings.faults:
        yield f"{label} {fault}"
    if unlisted := findings.fault_count - len(findings.faults):
        yield f"{label} and {unlisted:,} more like these."


def verdict(findings: Findings, checked: str) -> str:
    faults = findings.fault_count
    return f"FAILED: {counted(faults, 'fault')} in {checked}." if faults else f"OK: {checked}."


def ledger_verdict(findings: Findings) -> str:
    receipts = f", and {counted(findings.receipts, 'receipt')} matched" if findings.receipts else ""
    return verdict(
        findings,
        f"{counted(findings.events, 'event')} in {counted(findings.streams, 'stream')}, "
        f"with {counted(findings.rounds, 'round')} dealt again from their seeds{receipts}",
    )


def void_lines(voids: Mapping[str, int], names: Mapping[str, str] | None) -> Iterator[str]:
    """`names` are those of accounts, by number. Only the database has them, not an export."""
    if not voids:
        return
    yield f"Voided after the deal: {sum(voids.values()):,}"
    ranked = sorted(voids.items(), key=lambda each: (-each[1], each[0]))
    for actor, count in ranked[:MOST_LISTED]:
        name = f" ({printable(names[actor])})" if names and actor in names else ""
        who = _VOIDED_BY.get(actor, f"account {actor}{name}")
        yield f"  by {who}: {count:,}"
    if others := sum(count for _, count in ranked[MOST_LISTED:]):
        yield f"  by others: {others:,}"


def report_lines(
    findings: Findings,
    last_line: str,
    *,
    randomness: bool = False,
    names: Mapping[str, str] | None = None,
) -> Iterator[str]:
    if randomness:
        yield from randomness_lines(report_on(findings.cards))
    yield from findings.coverage
    yield from void_lines(findings.voids, names)
    yield from fault_lines(findings)
    for doubt in findings.unproved():
        yield f"Not proved: {doubt[:1].lower()}{doubt[1:]}."
    yield last_line
