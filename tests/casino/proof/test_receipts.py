import copy
import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from casino.proof.checkpoints.stored import to_pem
from ledger.models import Event
from tables.reading import access
from tables.writing import operating, players
from tests.support.gambler import Gambler

pytestmark = pytest.mark.sqlite_only


def ask(gambler, round_id):
    token = players.issue_token(gambler.player)
    client = Client(headers={"Authorization": f"Token {token}"})
    return client.get(f"/api/v1/rounds/{round_id}/receipt")


@pytest.fixture
def receipt(played):
    return ask(played, f"{played.table}-2").json()


@pytest.fixture
def key(db, client, save):
    return "--public-key", save(client.get("/public-key.pem").content)


def test_a_receipt_binds_the_result_and_the_last_event(played, receipt, key, casino, save, both):
    round = played.round(2)
    last = Event.objects.get(stream=played.stream, version=round.last_version)
    place = [receipt[name] for name in ("receipt", "stream", "version", "hash")]
    assert place == [round.id, played.stream, last.version, bytes(last.hash).hex()]
    assert [(spot["player"], spot["net"]) for spot in receipt["spots"]] == [(played.id, round.net)]
    assert key[1].read_text() == casino("export", "--public-key").out
    as_saved = "\ufeff" + json.dumps(receipt, indent=2, sort_keys=True).replace("\n", "\r\n")
    ran = casino("verify", save(as_saved), *key)
    assert ran.out.endswith(f"OK: the signed receipt for round {round.id}, settled.\n")
    another = ask(played, f"{played.table}-3".upper()).json()
    for ran in both("--receipt", save(receipt), "--receipt", save(another), *key):
        assert ran.status == 0
        assert ran.out.endswith("and 2 receipts matched.\n")


def test_a_voided_round_has_one_too_and_checkpoints_go_with_it(played, keep, both, save):
    operating.void_round(played.table, played.bet()["view"]["round"], None, "test")
    receipt = ask(played, f"{played.table}-4").json()
    assert receipt["status"] == "voided"
    assert [ran.status for ran in both("--receipt", save(receipt), *keep())] == [0, 0]


def test_only_a_player_of_an_ended_round_gets_it_and_nothing_is_written(played, client):
    played.bet()
    assert ask(played, f"{played.table}-4").status_code == 404
    assert ask(Gambler(), f"{played.table}-2").status_code == 404
    address = f"/api/v1/rounds/{played.table}-2/receipt"
    assert client.get(address).status_code == 401
    headers = {"Authorization": f"Token {players.issue_token(played.player)}"}
    with CaptureQueriesContext(connection) as queries:
        assert client.get(address, headers=headers).status_code == 200
    words = {word for query in queries for word in query["sql"].split()}
    assert "SELECT" in words
    assert not words & {"INSERT", "UPDATE", "DELETE"}


def test_the_replay_offers_it_only_to_a_player_of_the_round(played, client):
    round = played.round(2)
    link = f'href="/api/v1/rounds/{round.id}/receipt"'
    shared = client.get(f"/rounds/{round.id}", {"key": access.share(round, played.id)})
    assert (shared.status_code, link in shared.text) == (200, False)
    client.force_login(played.player, "django.contrib.auth.backends.ModelBackend")
    assert link in client.get(f"/rounds/{round.id}").text


def altered(value):
    """Each copy of a JSON value that has one leaf changed."""
    if isinstance(value, dict | list):
        for place in value if isinstance(value, dict) else range(len(value)):
            for other in altered(value[place]):
                changed = copy.copy(value)
                changed[place] = other
                yield changed
    else:
        yield value + 1 if isinstance(value, int) else value[:-1] + "01"[value[-1] == "0"]


def test_no_field_can_change_unnoticed(receipt, key, casino, save):
    for forged in altered(receipt):
        ran = casino("verify", save(forged), *key)
        if forged["format_version"] == 1:
            assert ran.names("[receipt]", "has been changed"), forged
        else:
            assert (ran.status, "a later release" in ran.error) == (2, True)
    for text in ('{"note":"x",', '{"status":"voided",'):
        assert casino("verify", save(text + json.dumps(receipt)[1:]), *key).status == 2


def test_another_key_and_a_checkpoints_signature_are_refused(receipt, key, casino, save, both):
    stranger = save(to_pem(Ed25519PrivateKey.generate().public_key()))
    alone = casino("verify", save(receipt), "--public-key", stranger)
    for ran in (alone, *both("--receipt", save(receipt), "--public-key", stranger)):
        assert ran.names("[receipt]", "not signed with that public key")
    casino("checkpoint")
    checkpoint = json.loads(casino("export", "--checkpoints").out)
    assert (
        casino("verify", save(receipt | {"signature": checkpoint["signature"]}), *key).status == 1
    )
    assert casino("audit", "--receipt", save(checkpoint), *key).status == 2
    assert casino("audit", "--checkpoint", save(receipt), *key).status == 2


def test_options_that_do_not_fit_are_named(receipt, key, casino, save):
    for arguments, words in [
        (["verify", save(receipt)], "needs --public-key"),
        (["verify", save(receipt), "--receipt", save(receipt), *key], "takes no --receipt"),
        (["audit", "--receipt", save(receipt)], "--receipt and --public-key"),
        (["audit", "--receipt", save(json.dumps(receipt).encode("utf-16")), *key], "UTF-16"),
        (["audit", "--receipt", save("[]"), *key], "is not a receipt"),
    ]:
        ran = casino(*arguments)
        assert (ran.status, words in ran.error) == (2, True), ran


def test_a_round_that_was_dropped_is_found_in_an_otherwise_sound_ledger(
    db, undone, key, casino, save, verify_in_parts
):
    verify_in_parts(1)  # Each part holds as few streams as it can.
    before = save(casino("export").out)
    gambler = Gambler()
    gambler.play_round()
    with undone():
        without = save(casino("export").out)
        held = ("--receipt", save(ask(gambler, gambler.play_round()).json()), *key)
        assert casino("verify", save(casino("export").out), *held).status == 0
    for arguments in (["verify", before], ["verify", without], ["audit"]):
        assert casino(*arguments).status == 0
        ran = casino(*arguments, *held)
        assert ran.names("[receipt]", f"Round {gambler.table}-2", "missing from the ledger")
        assert len(ran.faults) == 1


@pytest.mark.parametrize(
    ("number", "change", "words"),
    [(2, {"paid": 7777}, "as its receipt states"), (1, {"paid": 7777}, "has been rewritten")],
)
def test_a_change_is_found_even_when_the_chain_is_hashed_again(
    played, receipt, key, owner, both, save, number, change, words
):
    owner.edit(played.event("hand_settled", number), **change)
    owner.rehash(played.stream)
    assert all(ran.names("[receipt]", words) for ran in both("--receipt", save(receipt), *key))


def test_a_process_with_the_wrong_key_signs_nothing(played, casino, client, monkeypatch):
    casino("checkpoint")
    assert ask(played, f"{played.table}-2").status_code == 200
    monkeypatch.setenv("CASINO_SIGNING_KEY", "cd" * 32)
    reply = ask(played, f"{played.table}-2")
    assert (reply.status_code, reply.json()["error"]["code"]) == (503, "unavailable")
    assert client.get("/public-key.pem").status_code == 503
