"""A client that openapi-python-client makes from the schema, with no help from the project."""

import importlib
import subprocess
import sys
import uuid
from datetime import datetime

import attrs
import pytest

PACKAGE = "vingt_et_un_client"


@pytest.fixture(scope="module")
def generated(site, tmp_path_factory):
    """Imports a module of the generated package."""
    folder = tmp_path_factory.mktemp("generated")
    (folder / "options.yaml").write_text("post_hooks: []")  # They only format the code.
    command = [sys.executable, "-m", "openapi_python_client", "generate", "--fail-on-warning"]
    command += ["--url", f"{site.url}/api/schema", "--config", "options.yaml", "--meta", "none"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield lambda name: importlib.import_module(f"{PACKAGE}.{name}")


def undeclared_fields(value):
    """What the site sent, at any depth, that the schema does not tell of."""
    if isinstance(value, list):
        return [name for item in value for name in undeclared_fields(item)]
    if not attrs.has(type(value)):
        return []
    fields = attrs.asdict(value, recurse=False)
    extra = fields.pop("additional_properties", {})
    # A class with no fields of its own is a mapping, such as `bets`.
    return [*extra, *undeclared_fields(list(fields.values()))] if fields else []


def caller(generated, site, secret):
    client = generated("client").AuthenticatedClient(site.url, secret)

    def call(operation, *path, **options):
        answer = generated(f"api.{operation}").sync(*path, client=client, **options)
        assert undeclared_fields(answer) == []
        return answer

    return call


def test_it_plays_a_round(generated, site):
    models, call = generated("models"), caller(generated, site, site.client().token)
    site.stack("8S AH 8D 6C 3S TD 9C")
    view, events = call("tables.open_private_table", body=models.NewTable("classic")), []

    def send(kind, **extra):
        nonlocal view
        command = models.SentCommand(uuid.uuid4().hex, view.version, kind, **extra)
        reply = call("tables.send_command", view.table, body=command)
        view = reply.view
        events.extend(getattr(reply, "events", []))
        return reply

    assert send(models.Play.HIT).error.code is models.ErrorCode.ILLEGAL_MOVE
    send(models.Play.BET, bets=models.SentCommandBetsType0.from_dict({"1": 1000}))
    send(models.Play.DEAL)
    while view.phase is not models.Phase.BETTING:
        move = call("tables.get_hint", view.table).move
        assert any(move is legal for legal in view.you.legal)
        send(move)

    assert {models.InsurancePassed, models.HandSplit, models.RoundOpened} < {*map(type, events)}
    assert all(isinstance(event.at, datetime) for event in events)
    net = sum(each.paid - each.stake for each in events if isinstance(each, models.HandSettled))
    assert call("me.get_me").balance == 100_000 + net != 100_000
    assert call("rounds.list_rounds").results[0].net == net
    assert call("rounds.get_round", view.last_round).events[1:] == events[:-1]
    assert call("rounds.get_receipt", view.last_round).spots[0].net == net
    assert not any(each.mistake for each in call("rounds.get_review", view.last_round).decisions)


def test_it_funds_a_player_and_reads_the_feed(generated, site):
    key = site.run("key", "shop", "--scopes", "players,transfers,feed").strip()
    models, call = generated("models"), caller(generated, site, key)
    ann = call("operator.put_player", "ann@example.org", body=models.PlayerName("Ann"))
    call("operator.transfer", ann.outside_id, body=models.NewTransfer("order/1", 5000))
    taken = call("operator.transfer", ann.outside_id, body=models.NewTransfer("order/2", -2000))
    assert call("operator.get_transfer", "order/2") == taken
    session = call("operator.launch", ann.outside_id, body=models.SessionPlace("classic"))
    assert caller(generated, site, session.token)("me.get_me").balance == 3000

    items = call("operator.read_feed").results
    assert [(type(item), item.data.amount) for item in items] == [
        (models.ChipsTransferredItem, 5000),
        (models.ChipsTransferredItem, -2000),
    ]
    assert call("operator.get_casino").error.code is models.ErrorCode.FORBIDDEN
