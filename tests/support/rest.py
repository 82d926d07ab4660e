"""Plays a test client's REST command with the play process's own code, on the test's thread."""

from types import SimpleNamespace

import pytest

from ledger.codec import published
from tables.live.rest import RestCommands
from tables.writing import writer
from tables.writing.wire import Update


def update_of(result):
    events = published(result.entries)
    return Update(result.request, result.snapshot, events, result.refusal)


def post_command(client, table, body, content_type="application/json", **options):
    response = client.post(f"/api/v1/tables/{table}/commands", body, content_type, **options)
    request, sent = response.wsgi_request, []
    scope = {
        "type": "http",
        "method": "POST",
        "scheme": request.scheme,
        "path": request.path,
        "query_string": b"",
        "headers": _raw(request.headers),
    }

    async def django(send):
        await send({"status": response.status_code, "headers": _raw(response.headers)})
        await send({"body": response.content})

    async def send(message):
        sent.append(message)

    commands = RestCommands(SimpleNamespace(result_of=_commit), _on_this_thread)
    # Nothing here waits, so one step runs it all. Django refuses queries under an event loop.
    with pytest.raises(StopIteration):
        commands.answer(scope, request.body, send, django).send(None)
    response.status_code, response.content = sent[0]["status"], sent[1]["body"]
    return response


def _raw(headers):
    return [(name.lower().encode(), str(value).encode()) for name, value in headers.items()]


async def _commit(request):
    return update_of(*writer.submit([request]))


async def _on_this_thread(read, *arguments, may_wait):
    """No other thread could see the test's transaction."""
    return read(*arguments)
