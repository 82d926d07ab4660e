"""Walks every address outside the console, whose own walk is in console/test_access.py."""

import re

import pytest
from django.contrib.auth.models import Group
from django.test import Client
from django.urls import URLResolver, get_resolver

from ledger.models import Event, Player
from tables import models
from tables.writing import players
from tests.support.gambler import Gambler

pytestmark = pytest.mark.sqlite_only

BACKEND = "django.contrib.auth.backends.ModelBackend"
STAFF_MAY_READ = {
    "/api/v1/rounds/<any_case:round>",
    "/rounds/<slug:round>",
    "/rounds/<slug:round>/ending",
}
STAFF_MAY_READ |= {"/tables/<slug:table>/still"}


def routes(patterns, prefix="/"):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        elif not prefix.startswith("/admin/"):
            yield prefix + str(each.pattern)


@pytest.mark.slow
@pytest.mark.parametrize("who", ["stranger", "player", "Auditor", "Floor manager", "Cashier"])
def test_no_one_reads_or_acts_on_what_is_not_theirs(db, console_client, stack, who):
    stack("TS 9H TD 8C")
    owner = Gambler(name="the-owner", cents=777_700)
    round_id = owner.play_round()
    owner.deal()
    players.issue_token(owner.player)
    values = {"table": owner.table, "round": round_id, "token": owner.player.tokens.get().pk}
    command = {"id": "a", "version": owner.view["version"], "type": "stand"}

    def state():
        streams = [f"table:{owner.table}", f"wallet:{owner.id}"]
        row = Player.objects.filter(pk=owner.id).values_list().get()
        kept = owner.player.tokens.count(), models.ShareLink.objects.count()
        return Event.objects.filter(stream__in=streams).count(), row, kept

    visitor = Gambler().player
    if who not in ("stranger", "player"):
        Player.objects.filter(pk=visitor.pk).update(is_staff=True)
        visitor.groups.add(Group.objects.get(name=who))
    before, readable, walked = state(), set(), list(routes(get_resolver().url_patterns))
    for route in walked:
        client = Client() if who in ("stranger", "player") else console_client(visitor)
        if who == "player":
            client.force_login(visitor, BACKEND)
        address = re.sub(r"<(?:\w+:)?(\w+)>", lambda m: str(values.get(m[1], "classic")), route)
        page = client.get(address)
        for reply in (
            page,
            client.post(address, command, "application/json"),
            client.post(address),
        ):
            assert reply.status_code < 500, address
        if page.status_code == 200 and (owner.table in address or b"the-owner" in page.getvalue()):
            readable.add(route)
    assert len(walked) > 40
    assert state() == before
    assert readable == (set() if who in ("stranger", "player") else STAFF_MAY_READ)


def test_a_players_session_never_opens_the_console(db, client):
    client.force_login(Player.objects.create_superuser("pit"), BACKEND)
    client.cookies["consoleid"] = client.cookies["sessionid"].value
    assert client.get("/metrics").status_code == 403
    assert client.get("/admin/").status_code == 302
