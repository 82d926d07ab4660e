"""Moves the date of each Python process that has this folder on its PYTHONPATH.

It covers the three ways in which the site reads the date: the ledger's, that of signatures and
one-time codes, and that of sessions.
"""

import os
import time
from datetime import UTC, datetime

from django.utils import timezone

SHIFT_SECONDS = int(os.environ["CASINO_TEST_SHIFT_SECONDS"])
real_time_ns = time.time_ns

time.time_ns = lambda: real_time_ns() + SHIFT_SECONDS * 10**9
time.time = lambda: time.time_ns() / 10**9
timezone.now = lambda: datetime.fromtimestamp(time.time(), UTC)
