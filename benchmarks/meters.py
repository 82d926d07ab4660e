"""Time and memory of whole processes. Memory is read from Linux's /proc."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.support.services import descendants
from tests.support.site import Site


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float


def megabytes(pids: Iterable[int]) -> float:
    """The memory of these processes and their descendants, with shared pages counted once."""
    kilobytes = 0
    for pid in {each for root in pids for each in (root, *descendants(root))}:
        with suppress(OSError, IndexError):
            rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
            kilobytes += int(re.findall(r"^Pss:\s+(\d+)", rollup, re.MULTILINE)[0])
    return kilobytes / 1000


def cpu_seconds(pids: Iterable[int]) -> float:
    """The CPU time so far of these processes and their descendants, those that have ended too."""
    ticks = 0
    for pid in {each for root in pids for each in (root, *descendants(root))}:
        with suppress(OSError):
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def cost(site: Site, *arguments: object, output: str = "output") -> Cost:
    """Runs a `casino` command, which must succeed, and returns its time and peak memory."""
    start, peak = time.perf_counter(), 0.0
    with (site.folder / output).open("wb") as out, site.log_path.open("ab") as log:
        command = [*site.command, *map(str, arguments)]
        process = subprocess.Popen(
            command, env=site.environment, cwd=site.folder, stdout=out, stderr=log
        )
        while process.poll() is None:
            peak = max(peak, megabytes([process.pid]))
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
    if process.returncode:
        raise RuntimeError(f"{arguments} exited {process.returncode}:\n{site.log[-2000:]}")
    return Cost(time.perf_counter() - start, peak)
