"""Until it is turned, the hole card is nowhere; until the round ends, nor is the seed."""

import re

import pytest
from django.db import connection, transaction

from tables import models
from tables.writing import dealing
from tests.support.gambler import Gambler

pytestmark = pytest.mark.django_db

# Times, hashes, nonces and random ids. Player ids, which count up, are masked separately.
NOISE = re.compile(
    r"[0-9a-f]{16,}|-?\d{15,}|\d{4}-\d\d-\d\d[T ][\d:.]+|\d\d:\d\d(:\d\d)?|b'(\\.|[^'])*'"
    r'|b"(\\.|[^"])*"|seconds_left\W+[\d.]+|[A-Za-z0-9]{64}'
)


def every_row():
    rows = []
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if not table.startswith(("django_", "auth_", "axes_")):
                cursor.execute(f'SELECT * FROM "{table}"')
                rows += [f"{table} {row}" for row in cursor.fetchall()]
    return rows


def all_that_shows(gambler, clients, stack, cards):
    with transaction.atomic():
        stack(cards)
        replies = [gambler.play("bet", bets={1: 1000}, id="a"), gambler.play("deal", id="b")]
        replies += [gambler.play("insure", id="c"), gambler.play("hit", id="d")]
        player, operator = clients
        table = gambler.table
        pages = [player.get(f"/api/v1/tables/{table}"), player.get(f"/tables/{table}")]
        pages += [operator.get(f"/tables/{table}/still")]
        assert [page.status_code for page in pages] == [200] * 3
        assert player.get(f"/api/v1/rounds/{table}-1").status_code == 404
        shown = [str(reply) for reply in replies] + [page.text for page in pages] + every_row()
        seed = dealing.dealer().seed(models.Table.objects.get(id=table).current)
        assert seed not in "".join(shown)
        transaction.set_rollback(True)
    return sorted(NOISE.sub("#", text) for text in shown)


def test_two_rounds_that_differ_only_in_the_hole_card_look_the_same(stack, client, console_client):
    gambler = Gambler()
    client.force_login(gambler.player, "django.contrib.auth.backends.ModelBackend")
    clients = client, console_client()
    # The first look is logged. Rolled back and logged again, it would get another id each time.
    clients[1].get(f"/tables/{gambler.table}/still")
    one = all_that_shows(gambler, clients, stack, "2S AH 3D 4C 5S")
    assert all_that_shows(gambler, clients, stack, "2S AH 3D 9D 5S") == one
    assert all_that_shows(gambler, clients, stack, "2S AH 3D 4C 6S") != one
