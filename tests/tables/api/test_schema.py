import re
import subprocess
import sys
from io import StringIO
from typing import get_args

import pytest
from django.core.management import call_command

from ledger.refusals import Code
from tables.api import shapes
from tables.api.errors import status_of
from tables.blackjack.events import EVENTS
from tables.blackjack.hands import Hand
from tables.rooms.views import RoomStanding, RoomTable, RoomView
from tests.support.fuzzing import ONLY_PATHS_WITH_SEGMENTS, fuzz, make_tournament
from tests.support.live import Client
from tests.support.site import ROOT

API_DOCS = (ROOT / "docs/integrate/players-api.md").read_text()


@pytest.mark.slow
def test_the_schema_is_valid_openapi():
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=(out := StringIO()))
    assert "/api/v1/tables/{table}/commands" in out.getvalue()


@pytest.mark.postgresql_only
def test_schemathesis_finds_no_500_and_no_departure_from_the_schema(site):
    site.stack("AS 9H KD 8C")
    player = site.client().sit()
    round_id = player.deal()["view"]["last_round"]
    site.stack()
    key = site.run("key", "club", "--scopes", "rooms").strip()
    make_tournament(Client(site.port, key, "Bearer"), "friday")
    others = "--exclude-tag", "operator", "--exclude-tag", "rooms"
    fuzz(site, player.token, *others, examples=15, edges=True)
    known = {"table": player.view["table"], "round": round_id, "name": "Winter"}
    fuzz(site, player.token, *others, *ONLY_PATHS_WITH_SEGMENTS, examples=15, edges=True, **known)
    room = player.call("POST", "rooms", {"game": "classic", "chips": 5000, "rounds": None}).json()
    fuzz(site, player.token, "--include-tag", "rooms", room=room["id"])


def test_the_bot_in_the_docs_plays(site):
    [bot] = re.findall(r"```python\n(.*?)```", API_DOCS, re.DOTALL)
    player = site.client()
    command = [sys.executable, "-c", bot, site.url, player.token]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert len(player.get("rounds")["results"]) == 5
    assert output.split()[-1] == str(player.get("me")["balance"])


def test_the_docs_give_every_error_code_with_its_status():
    rows = re.findall(r"^\| (\d{3}) \| (`.*?) \|", API_DOCS, re.MULTILINE)
    documented = {code: int(status) for status, codes in rows for code in re.findall(r"\w+", codes)}
    assert documented == {code: status_of(code) for code in get_args(Code)}


@pytest.mark.slow
def test_the_docs_name_every_view_field_and_every_event_field():
    for shape in (shapes.View, shapes.Spot, shapes.You, Hand, RoomView, RoomStanding, RoomTable):
        assert [name for name in shape.__annotations__ if f"`{name}`" not in API_DOCS] == []
    for kind in EVENTS:
        [row] = [line for line in API_DOCS.splitlines() if line.startswith(f"| `{kind.type}` |")]
        fields = set(kind.__struct_fields__) - {"command", "ahead"}
        assert {name for name in fields if f"`{name}`" not in row} == set()
