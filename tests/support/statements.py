"""Counts statements. Django's own log misses prepared reads and the rest of `ledger.sql`."""

from contextlib import contextmanager
from unittest.mock import patch

from django.db import connection
from django.test.utils import CaptureQueriesContext

from ledger import sql


@contextmanager
def statements():
    """Gives a list, which holds the text of every statement of the block once it has ended."""
    texts = []
    with patch.object(sql, "_run", wraps=sql._run) as run, CaptureQueriesContext(connection) as log:
        yield texts
    texts += [query["sql"] for query in log] + [call.args[0] for call in run.call_args_list]
