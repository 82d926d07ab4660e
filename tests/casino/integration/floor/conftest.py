import json

import pytest
from django.test import Client

from casino.integration import keys
from casino.integration.keys import SCOPES
from casino.integration.models import ApiKey, OutsidePlayer
from tests.support.gambler import Gambler


class Shop:
    """Another product, with a key of every scope."""

    def __init__(self):
        secret = keys.make("shop", list(SCOPES))
        self.key = ApiKey.objects.get()
        self.client = Client(headers={"Authorization": f"Bearer {secret}"})

    def get(self, path, **query):
        return self.client.get(f"/api/v1/operator/{path}", query).json()

    def send(self, method, path, **sent):
        text = json.dumps({"reason": "as asked"} | sent)
        return self.client.generic(method, f"/api/v1/operator/{path}", text).json()

    def put(self, path, **sent):
        return self.send("PUT", path, **sent)

    def post(self, path, **sent):
        return self.send("POST", path, **sent)

    def every(self, path, **query):
        page = self.get(path, **query)
        rows = page["results"]
        while page["next"]:
            page = self.client.get(page["next"]).json()
            rows += page["results"]
        return rows

    def player(self, outside_id, table=None):
        gambler = Gambler(table)
        OutsidePlayer.objects.create(player=gambler.player, outside_id=outside_id)
        return gambler


@pytest.fixture
def shop(db):
    return Shop()
