"""Says which checks each release's stored site must pass."""

from tests.promises.released import checks, checks_0_2_0
from tests.promises.released.releases import FIRST, SECOND, since

_ADDED_BY = {FIRST: checks.CHECKS, SECOND: checks_0_2_0.CHECKS}

RELEASES_AND_CHECKS = [
    (release, check)
    for first, added in _ADDED_BY.items()
    for release in since(first)
    for check in added
]
