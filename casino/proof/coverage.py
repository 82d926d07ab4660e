"""Says what an audit checked, and what it took on trust."""

from collections.abc import Mapping, Sequence

from casino.proof.database.plan import Plan
from casino.proof.marks.mark import Mark
from casino.proof.marks.slices import SLICES
from casino.proof.reporting import counted
from ledger import clock


def complete_coverage(why: str) -> list[str]:
    """`why` is empty if a complete audit was asked for."""
    return [f"Checked the whole ledger, and took nothing on trust, because {why}."] if why else []


def partial_coverage(mark: Mark, plan: Plan, slices: Sequence[int]) -> list[str]:
    since = f"{clock.to_datetime(mark.at):%Y-%m-%d %H:%M:%S} UTC"
    again = plan.events - plan.new_events
    lines = [f"Checked {counted(plan.new_events, 'new event')} since the clean audit of {since}."]
    if slices:
        numbers = ", ".join(str(number + 1) for number in slices)
        lines.append(
            f"Checked {counted(again, 'older event')} again, for "
            f"{'slice' if len(slices) == 1 else 'slices'} {numbers} of {SLICES}."
        )
    lines.append(
        f"Taken on trust from the last clean audit: {counted(mark.events - again, 'older event')} "
        f"with their projections, and {counted(mark.checkpoint.number, 'checkpoint')}. "
        "A complete audit checks them all."
    )
    return lines


def shared_coverage(parts_by_machine: Mapping[str, int]) -> list[str]:
    shares = [f"{counted(parts, 'part')} by {name}" for name, parts in parts_by_machine.items()]
    return [f"The work was shared: {', '.join(shares)}."] if len(shares) > 1 else []
