"""Slow work whose result is always the same, done once for all the processes of a test run."""

import functools
import hashlib
import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.core.files import locks

from tables.blackjack.odds import edge

# Names the run's folder. It is unset outside pytest, as in `make soak`, where nothing is kept.
FOLDER_VARIABLE = "TEST_RUN_FOLDER"


def once_per_run(work: Callable[..., Any]) -> Callable[..., Any]:
    """Keeps a function's results on disk, under its name and the `repr` of its arguments."""

    @functools.wraps(work)
    def kept(*arguments: object) -> Any:
        if FOLDER_VARIABLE not in os.environ:
            return work(*arguments)
        name = hashlib.sha256(repr((work.__qualname__, arguments)).encode()).hexdigest()
        path = Path(os.environ[FOLDER_VARIABLE], name)
        with path.with_suffix(".lock").open("w") as guard:
            locks.lock(guard, locks.LOCK_EX)  # Workers that start together want the same things.
            if not path.exists():
                (draft := path.with_suffix(".draft")).write_bytes(pickle.dumps(work(*arguments)))
                draft.replace(path)
        return pickle.loads(path.read_bytes())

    return kept


def share_odds() -> None:
    """Call this before anything else imports `odds_for`, which takes seconds for each rule set."""
    edge.odds_for = functools.cache(once_per_run(edge.odds_for))
