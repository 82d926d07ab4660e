"""What crosses between the writer's process and the others."""

import pickle
import socket
import time
from operator import call
from unittest.mock import Mock

import msgspec
import pytest

from ledger import links
from ledger.codec import encode
from tables import models
from tables.blackjack.commands import Command
from tables.blackjack.rules import Game, Rules
from tables.blackjack.seating import Seating
from tables.live.rest import command_reply
from tables.writing import messages, tasks, wire, writer, writer_link
from tables.writing.messages import Request, WriteResult
from tables.writing.writer_process import Writer
from tests.support.gambler import Gambler
from tests.support.rest import update_of


def test_messages_come_out_whole_however_their_bytes_are_cut():
    data = links.pack(["a", "b"]) + links.pack([b"c" * 300])
    for size in (1, 3, 50, len(data)):
        unpacker, pieces = links.Unpacker(), range(0, len(data), size)
        heard = [each for start in pieces for each in unpacker.feed(data[start : start + size])]
        assert heard == ["a", "b", b"c" * 300]


@pytest.mark.parametrize("name", ["BUSY", "TABLE_FAILED", "UNAVAILABLE"])
def test_refusals_that_look_alike_to_clients_are_still_told_apart(name):
    request, refusal = Request("classic"), getattr(messages, name)
    answer = pickle.dumps(wire.pack_answer(1, WriteResult(request, refusal=refusal)))
    assert wire.unpack_answer(pickle.loads(answer), request).refusal.kind == refusal.kind


@pytest.mark.parametrize(
    "command",
    [
        None,
        Command("deal"),
        Command("bet", 1, "a", 2, {1: 10**30}),
        Command("open", game=Game("classic", 1, Rules()), seating=Seating("room", 3)),
    ],
)
def test_a_command_is_stored_in_the_same_bytes_after_crossing(command):
    [crossed] = links.Unpacker().feed(links.pack([wire.pack_command(command)]))
    assert encode(wire.unpack_command(crossed)) == encode(command)


@pytest.fixture
def loop(monkeypatch):
    """Stands in for the event loop that a new link finds."""
    loop = Mock()
    monkeypatch.setattr(links, "asyncio", Mock(get_running_loop=lambda: loop))
    return loop


def test_a_command_that_the_writer_could_not_read_is_never_sent(loop):
    with pytest.raises(msgspec.ValidationError, match="scope"):
        writer_link.WriterLink().submit([Request("classic", Command("pause", scope="all"))])
    assert not loop.mock_calls


def test_a_result_gives_the_same_reply_after_crossing(db, time_machine):
    time_machine.move_to(time.time(), tick=False)
    gambler = Gambler("classic")
    for cents in (10**30, 100):
        [result] = writer.submit([gambler.request("bet", bets={1: cents})])
        crossed = wire.unpack_update(
            wire.pack_update(result), wire.names_in([result]), result.request
        )
        here, there = (
            encode(command_reply("a", update, gambler.id))
            for update in (update_of(result), crossed)
        )
        assert here == there
    assert gambler.player.username.encode() in there


def test_a_full_queue_refuses_at_once_and_blames_no_table(db, monkeypatch, loop):
    monkeypatch.setattr(writer_link, "QUEUE_LIMIT", 0)
    loop.call_soon_threadsafe = call
    monkeypatch.setattr(writer, "running", writer_link.WriterLink())
    [outcome] = writer.submit([Request("classic")])
    assert outcome.refusal.code == "unavailable"
    tasks.act_on_deadlines(["classic"])
    assert not models.SetAside.objects.exists()


@pytest.mark.parametrize(
    ("waiting", "sizes"), [(1, [1]), (16, [16]), (64, [32, 32]), (600, [256, 256, 88])]
)
def test_a_crowd_is_taken_in_order_and_in_even_batches(waiting, sizes):
    ours, plays = socket.socketpair()
    with ours, plays:
        asked = [(n, str(n), wire.pack_command(None), 0, False, False) for n in range(waiting)]
        plays.sendall(links.pack(asked))
        running = Writer([("play", ours)], bytes)
        batches = [running._take() for _ in sizes]
    assert list(map(len, batches)) == sizes
    assert [int(request.table) for batch in batches for request in batch] == list(range(waiting))


def test_a_play_process_that_does_not_read_is_kept_only_its_own_answers(db):
    [news] = writer.submit([Gambler("classic").request("bet", bets={1: 100})])
    ours, plays = socket.socketpair()
    with ours, plays:
        plays.sendall(links.pack([(7, "classic", wire.pack_command(None), 0, False, False)]))
        running = Writer([("play", ours)], bytes)
        [request], [peer] = running._take(), running._play
        while not peer.is_behind:
            running._post([news] * 100)
        kept = len(peer._unsent)
        running._post([news])
        assert len(peer._unsent) == kept
        running._post([news, WriteResult(request, refusal=messages.NOT_FOUND)])
        unpacker, heard = links.Unpacker(), []
        while not heard or len(heard[-1].posted) == 100:
            heard += unpacker.feed(plays.recv(2**20))
            running._take()
    assert [ticket for ticket, _, _ in heard[-1].posted] == [7]
