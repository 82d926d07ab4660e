"""Runs inside a site: sends a backlog of feed items to a receiver in a process of its own."""

import asyncio
import json
import subprocess
import sys
import time

from aiohttp import web


def print_rates(items: int, receiver_seconds: float) -> None:
    # The receiver runs this file too, and has no Django.
    from django.db import transaction

    from casino.integration.models import Delivery
    from casino.integration.webhooks import managing
    from casino.integration.webhooks.sending import Sender
    from ledger import clock, feed, sql

    command = [sys.executable, "-P", __file__, str(receiver_seconds)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as receiver:
        try:
            assert receiver.stdout
            managing.add(managing.parse_address(receiver.stdout.readline()))
            writes = sql.Writes()
            for number in range(items):
                players = [{"player": number, "staked": 1000, "net": 1500}]
                ended = {"id": f"t-{number}", "table": "t", "game": "classic", "voided": False}
                feed.add_item(writes, "round.ended", clock.now(), ended | {"players": players})
            with transaction.atomic():
                writes.flush()
            sender = Sender()
            started, cpu_before = time.perf_counter(), time.process_time()
            while sender.step():
                pass
            seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_before
            sender.close()
        finally:
            receiver.kill()
    if (delivered := Delivery.objects.filter(state="delivered").count()) != items:
        raise RuntimeError(f"Only {delivered} of {items} items were delivered.")
    print(json.dumps({"a second": items / seconds, "a CPU-second": items / cpu}))


async def _receive(seconds: float) -> None:
    async def answer(request: web.BaseRequest) -> web.Response:
        await request.read()
        await asyncio.sleep(seconds)
        return web.Response(status=204)

    server = await asyncio.get_running_loop().create_server(web.Server(answer), "127.0.0.1", 0)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_receive(float(sys.argv[1])))
