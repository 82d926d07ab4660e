"""Celery tasks that calculate each game's odds and check its actual return."""

from celery import shared_task

from tables.blackjack.odds.alarm import Assessment
from tables.coaching import returns, stored_odds
from tables.models import Incident


@shared_task
def keep_odds() -> None:
    """Calculates only one missing rule set on each run, so that other tasks get their turn."""
    versions = returns.rules_by_version()
    known = stored_odds.kept_odds(versions.values())
    if missing := [version for version, rules in versions.items() if rules not in known]:
        stored_odds.get_or_calculate(versions[max(missing, key=lambda version: version[1])])


@shared_task
def watch_returns() -> None:
    for (game, version), days in returns.by_game().items():
        if (assessment := days[-1][1]).alarm:
            _record_incident_once("return_alarm", f"{game} version {version}", assessment)
    for player, assessment in returns.suspect_players():
        _record_incident_once("improbable_player", f"player {player}", assessment)


def _record_incident_once(kind: str, subject: str, assessment: Assessment) -> None:
    if not Incident.objects.filter(kind=kind, subject=subject).exists():
        detail = (
            f"Returned {assessment.actual_percent:.2f}% over {assessment.rounds:,} rounds, where "
            f"chance allows at most {assessment.high_percent:.2f}%."
        )
        Incident.record(kind, subject, detail)
