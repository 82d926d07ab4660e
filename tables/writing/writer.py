"""Takes a thread's requests into the write path.

The processes of `casino serve` send them to its writer, so commands that arrive together share a
commit. Any other process has no writer, and commits on the caller's thread.
"""

from collections.abc import Sequence
from contextlib import suppress

from ledger import waiting
from ledger.refusals import RefusedError
from tables.blackjack.commands import Command
from tables.writing import committing
from tables.writing.batch import BATCH_LIMIT
from tables.writing.messages import BUSY, Request, WriteResult
from tables.writing.writer_link import WriterLink

running: WriterLink | None = None  # Only the processes of `casino serve` have one.


def submit(requests: Sequence[Request], *, wait: bool = True) -> list[WriteResult]:
    """Returns the answer to each request, once it is durable.

    An answer is BUSY if a row that it needs stays locked. With `wait=False`, it is BUSY as soon as
    the row is found locked.
    """
    answers = _submit_once(requests)
    busy = [index for index, answer in enumerate(answers) if answer.refusal == BUSY]

    def try_again() -> list[WriteResult] | None:
        for index, answer in zip(busy, _submit_once([requests[i] for i in busy]), strict=True):
            answers[index] = answer
        busy[:] = [index for index in busy if answers[index].refusal == BUSY]
        return None if busy else answers

    if busy and wait:
        with suppress(waiting.RowBusyError):
            waiting.until_free(requests[busy[0]].table, try_again)
    return answers


def order(table: str, command: Command | None) -> WriteResult:
    """Submits one command, and raises RefusedError if it is refused."""
    [result] = submit([Request(table, command)])
    if result.refusal:
        raise RefusedError(result.refusal)
    return result


def _submit_once(requests: Sequence[Request]) -> list[WriteResult]:
    answers = []
    for start in range(0, len(requests), BATCH_LIMIT):
        some = requests[start : start + BATCH_LIMIT]
        if running is None:
            results = committing.execute(some, serving=False)
            by_request = {id(result.request): result for result in results}
            answers += [by_request[id(request)] for request in some]
        else:
            answers += running.submit(some)
    return answers
