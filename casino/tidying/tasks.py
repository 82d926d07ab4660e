"""The Celery tasks that apply the rules, in short transactions beside play."""

import time
from collections.abc import Iterable

from celery import shared_task

from casino.integration.feed import numbering
from casino.tidying import rules
from tables.writing.pacing import delete_in_steps

# Checkpoints wait in the same queue, so a long job stops after this and takes another turn.
SECONDS_PER_TURN = 5


@shared_task
def tidy_logs() -> None:
    _apply(rules.EVERY_MINUTE)  # The next minute's task deletes whatever is left.
    # Readers number the feed's items. If none comes, the items must still reach their rule.
    numbering.number_all(SECONDS_PER_TURN)


@shared_task
def tidy() -> None:
    if not _apply(rules.NIGHTLY):
        tidy.delay()


def _apply(some_rules: Iterable[rules.Rule]) -> bool:
    """Returns whether it finished within its turn."""
    turn_ends = time.monotonic() + SECONDS_PER_TURN
    return all(delete_in_steps(rule(), turn_ends) for rule in some_rules)
