import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.db import connections, transaction

from tables.live.credentials import Credential
from tables.live.handshake import SUSPENDED, TRY_AGAIN
from tables.live.hub import Hub
from tables.live.watcher import Watcher
from tables.writing import protection, wire, writer
from tables.writing.visiting import visit
from tests.support.gambler import Gambler, event_types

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


@pytest.fixture
def players(db, monkeypatch):
    """Three players at one shared table. Sockets read through the test's own connection."""
    database = connections["default"]

    async def in_the_tests_transaction(read, *arguments):
        connections["default"] = database
        return read(*arguments)

    monkeypatch.setattr("tables.live.watcher.off_loop", in_the_tests_transaction)
    database.inc_thread_sharing()
    yield [Gambler("classic") for _ in range(3)]
    database.dec_thread_sharing()


def committed(requests):
    """The updates that a play process gets when the writer commits these as one batch."""
    results = writer.submit(requests)
    names = wire.names_in(results)
    return [wire.unpack_update(wire.pack_update(each), names, each.request) for each in results]


def heard_by(player, happen):
    """What the player's socket is sent, and how it is closed.

    `happen` takes the socket, and returns updates, which all arrive in one turn of the event loop.
    """
    messages = []
    frames = SimpleNamespace(send_text=messages.append, unsent_bytes=0)
    watcher = Watcher(frames, Credential(player.id), "en", visit("classic", player.id))
    updates = happen(watcher)

    async def deliver():
        hub = Hub()
        with hub.watching(watcher):
            for update in updates:
                if update.request:
                    hub.deliver(update)
                else:
                    hub._post(update, [watcher])  # As it does with what it finds in the database.
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
            await asyncio.sleep(0)

    with ThreadPoolExecutor() as thread:  # A browser test may have left a loop on this one.
        thread.submit(asyncio.run, deliver()).result()
    return [json.loads(message) for message in messages], watcher.close_code


def bets(players, sender=None, by=None):
    requests = [each.request("bet", bets={spot: 1000}) for spot, each in enumerate(players, 1)]
    if by is not None:
        requests[by].sender = sender
    return committed(requests)


def test_what_others_did_in_one_batch_is_one_message_with_the_view_that_rest_gives(players):
    [news], _ = heard_by(players[0], lambda _: bets(players))
    assert event_types(news) == ["bet_placed"] * 3
    assert news["view"] | {"seconds_left": 0} == players[0].view | {"seconds_left": 0}


def test_a_reply_keeps_its_place_among_the_news_of_its_batch(players):
    messages, _ = heard_by(players[1], lambda socket: bets(players, socket, by=1))
    assert ["id" in message for message in messages] == [False, True, False]
    for number, message in enumerate(messages, 1):
        [event] = message["events"]
        assert (event["spot"], event["version"]) == (number, message["view"]["version"])
    assert [message["view"]["you"]["held"] for message in messages] == [0, 1000, 1000]


def test_missed_events_come_before_a_reply_with_the_view_that_they_led_to(players):
    def after_a_missed_bet(socket):
        players[2].bet(first_spot=5)
        return bets(players[:1], socket, by=0)

    (missed, reply), _ = heard_by(players[0], after_a_missed_bet)
    assert [spot["name"] for spot in missed["view"]["spots"]] == [players[2].player.username]
    assert missed["events"][0]["version"] == missed["view"]["version"]
    assert reply["events"][0]["version"] == missed["view"]["version"] + 1


def test_a_suspended_players_socket_is_sent_its_news_before_it_is_closed(players):
    players[0].bet(first_spot=5)

    def after_a_suspension(_):
        protection.set_suspended(players[0].id, True, None, "asked for it")
        return bets(players[1:2])

    [news], close_code = heard_by(players[0], after_a_suspension)
    assert (event_types(news), close_code) == (["bet_placed"], SUSPENDED)


def test_news_is_not_sent_with_a_wallet_from_events_that_are_still_being_read(players):
    def before_a_bet_elsewhere(_):
        updates = bets(players[1:2])
        players[0].bet(first_spot=5)
        return [*updates, wire.Update(None, visit("classic", players[0].id))]

    messages, _ = heard_by(players[0], before_a_bet_elsewhere)
    assert [message["view"]["you"]["held"] for message in messages] == [0, 1000]


def test_a_socket_is_closed_if_the_database_has_lost_the_events_that_it_missed(players):
    def before_a_rollback(_):
        with transaction.atomic():
            players[2].bet(first_spot=5)
            updates = bets(players[1:2])
            transaction.set_rollback(True)
        return updates

    assert heard_by(players[0], before_a_rollback) == ([], TRY_AGAIN)
