"""Findings as lines for a person."""

from collections.abc import Iterator

from casino.proof.checks.findings import Findings
from casino.proof.randomness.report import randomness_lines, report_on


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


def report_lines(findings: Findings, last_line: str, *, randomness: bool = False) -> Iterator[str]:
    if randomness:
        yield from randomness_lines(report_on(findings.cards))
    yield from findings.coverage
    yield from fault_lines(findings)
    for doubt in findings.unproved():
        yield f"Not proved: {doubt[:1].lower()}{doubt[1:]}."
    yield last_line
