"""Sets the wall clock of a running site that was started through `stepped_casino`."""

import json
import sys
import time
import uuid
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from tests.support.services import until
from tests.support.site import ROOT, Site

DAY = 86_400
# Seconds from the true time. The clock is set ahead, corrected, set back and corrected.
OFFSETS = (DAY, 0, -300, 0)
TURN_SECONDS = 2
# A turn that stalled would last for the whole of a step, which is much longer than this.
_PATIENCE_SECONDS = 60


def steppable_site(folder: Path, **settings: str) -> Site:
    command = (sys.executable, "-m", "tests.support.stepped_casino")
    clock = str(folder / "clock")
    site = Site(folder, command, PYTHONPATH=str(ROOT), CASINO_TEST_CLOCK=clock, **settings)
    set_clock(site, 0)
    return site


def set_clock(site: Site, offset_seconds: int) -> None:
    """Sets the site's clock. Each of its processes follows within a few hundredths of a second."""
    (draft := site.folder / "next-clock").write_text(str(offset_seconds))
    draft.replace(site.environment["CASINO_TEST_CLOCK"])


class AbsentPlayer:
    """A player who is dealt a hand at a private table, and then lets their time run out."""

    def __init__(self, site: Site) -> None:
        site.run("game", "absent", f"private_turn_seconds={TURN_SECONDS}")
        self._site, self._token = site, site.run("tokens", 1, "--chips", 10**6).strip()
        self._path = f"tables/{self._call('tables', {'game': 'absent'})['table']}"

    def seconds_until_stood_after(self, offset_seconds: int) -> float:
        """Sets the clock during a turn, and returns how long the turn lasted.

        It raises TimeoutError if the turn never ends.
        """
        while (view := self._call(self._path))["phase"] not in ("insurance", "playing"):
            began = time.monotonic()
            play = {"type": "deal"} if view["spots"] else {"type": "bet", "bets": {"1": 100}}
            play |= {"id": uuid.uuid4().hex, "version": view["version"]}
            self._call(f"{self._path}/commands", play)
        set_clock(self._site, offset_seconds)
        until(lambda: self._call(self._path)["last_round"] != view["last_round"], _PATIENCE_SECONDS)
        return time.monotonic() - began

    def _call(self, path: str, body: object = None) -> Any:
        """The API's answer, even a refusal, after which the caller reads the table again."""
        request = Request(
            f"{self._site.url}/api/v1/{path}",
            None if body is None else json.dumps(body).encode(),
            {"Authorization": f"Token {self._token}", "Content-Type": "application/json"},
        )
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=30) as response:
                return json.load(response)
        except HTTPError as refusal:
            return json.load(refusal)
