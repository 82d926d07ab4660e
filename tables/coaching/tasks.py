"""Celery keeps each game's odds, and watches the return."""

from celery import shared_task

from ledger import clock
from tables.blackjack.odds.alarm import Assessment
from tables.coaching import returns, stored_odds
from tables.models import Incident


@shared_task
def keep_odds() -> None:
    """One rule set at a time, so that other jobs get their turn."""
    versions = returns.rules_by_version()
    known = stored_odds.kept_odds(versions.values())
    if missing := [version for version, rules in versions.items() if rules not in known]:
        stored_odds.work_out(versions[max(missing, key=lambda version: version[1])])


@shared_task
def watch_returns() -> None:
    for (game, version), days in returns.by_game().items():
        if (verdict := days[-1][1]).alarm:
            _report("return_alarm", f"{game} version {version}", verdict)
    for player, verdict in returns.improbable():
        _report("improbable_player", f"player {player}", verdict)


def _report(kind: str, subject: str, verdict: Assessment) -> None:
    if not Incident.objects.filter(kind=kind, subject=subject).exists():
        detail = (
            f"Returned {verdict.actual_percent:.2f}% over {verdict.rounds:,} rounds, where chance "
            f"allows at most {verdict.high_percent:.2f}%."
        )
        Incident.objects.create(at=clock.now(), kind=kind, subject=subject, detail=detail)
