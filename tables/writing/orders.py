"""Gives tables orders inside the caller's unit of work, so that both commit or neither does."""

from collections.abc import Sequence
from functools import partial

from django.db import transaction

from ledger import waiting
from ledger.refusals import RefusedError
from ledger.work import Work
from tables.writing import batch, committing, writer
from tables.writing.messages import BUSY, Request, WriteResult
from tables.writing.unit import unit_of_work


def give(work: Work, orders: Sequence[Request]) -> None:
    """Raises RefusedError if a table refuses any. Watchers are told once the unit commits."""
    results = waiting.until_free(orders[0].table, partial(_try, orders), wait=work.waits)
    transaction.on_commit(partial(_announce, results))


def _try(orders: Sequence[Request]) -> list[WriteResult] | None:
    """Gives all of the orders, or none of them if a row that one needs is locked."""
    try:
        with unit_of_work() as attempt:
            results = batch.run(attempt, orders, serving=False)
            if refusals := [result.refusal for result in results if result.refusal]:
                raise RefusedError(BUSY if BUSY in refusals else refusals[0])
    except RefusedError as error:
        if error.refusal == BUSY:
            return None
        raise
    return results


def _announce(results: Sequence[WriteResult]) -> None:
    if writer.running is None:
        committing.announce(results)
    else:
        # Only the writer has a link to the processes that hold the sockets.
        tables = dict.fromkeys(result.before.id for result in results if result.before)
        writer.submit([Request(table, announce=True) for table in tables], wait=False)
