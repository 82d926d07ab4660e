"""Sets the wall clock of a running site that was started through `stepped_casino`."""

import asyncio
import sys
import time
from pathlib import Path

from tests.support.api_client import ApiPlayer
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


class AbsentPlayer(ApiPlayer):
    """A player who is dealt a hand over a socket, and then lets their time run out."""

    async def begin_turn(self) -> None:
        while self.view["phase"] not in ("insurance", "playing"):
            self._began = time.monotonic()
            bet = {"type": "bet", "bets": {"1": 100}}
            # A refusal, as during a shuffle, also brings the table as it now is.
            await self.send({"type": "deal"} if self.view["spots"] else bet)

    async def seconds_until_stood(self) -> float:
        """How long the turn lasted. It raises TimeoutError if the turn never ends."""
        assert self.socket
        last_round = self.view["last_round"]
        async with self.socket, asyncio.timeout(_PATIENCE_SECONDS):
            while self.view["last_round"] == last_round:
                self.view = (await self.socket.receive_json()).get("view") or self.view
        return time.monotonic() - self._began
