import json

CROWD = """
import asyncio, json
from contextlib import ExitStack
from types import SimpleNamespace
from ledger import store
from tables.live.credentials import Credential
from tables.live.handshake import TRY_AGAIN
from tables.live.hub import Hub
from tables.live.watcher import Watcher
from tables.writing.visiting import visit
from tests.support.gambler import Gambler

gambler, reads, read = Gambler("classic"), [], store.read
snapshot = visit("classic", gambler.id)
sent = gambler.bet()["events"]
store.read = lambda *span: reads.append(span) or read(*span)

async def main():
    hub, heard, crowd = Hub(), asyncio.Queue(), ExitStack()
    credential = Credential(gambler.id, None, None)
    frames = SimpleNamespace(send_text=heard.put_nowait, unsent_bytes=0)
    watchers = [Watcher(frames, credential, "en", snapshot) for _ in range(1000)]
    for watcher in watchers:
        crowd.enter_context(hub.watching(watcher))
    refreshing = asyncio.create_task(hub.refresh_when_nudged())
    while not reads:
        await asyncio.sleep(0)
    next(iter(hub.watchers["classic"])).drop(TRY_AGAIN)  # The one that began the read.
    async with asyncio.timeout(60):
        told = [json.loads(await heard.get())["events"] for _ in watchers[1:]]
    print(json.dumps({"reads": len(reads), "told": told.count(sent)}))

asyncio.run(main())
"""


def test_a_thousand_watchers_share_one_read_of_what_another_process_committed(make_site):
    site = make_site()
    site.run("migrate")
    assert json.loads(site.python(CROWD)) == {"reads": 1, "told": 999}
