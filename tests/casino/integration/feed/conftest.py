import msgspec
import pytest
from django.test import Client

from casino.integration import keys
from casino.integration.feed import shapes


class Reader:
    """Follows the feed through the API, with a new key."""

    def __init__(self):
        self.client = Client(headers={"Authorization": f"Bearer {keys.make('shop', ['feed'])}"})
        self.cursor = self.get().json()["next"]

    def get(self, **query):
        return self.client.get("/api/v1/operator/feed", query)

    def new(self, **query):
        response = self.get(after=self.cursor, **query)
        assert response.status_code == 200, response.content
        msgspec.json.decode(response.content, type=shapes.Feed)
        self.cursor = response.json()["next"]
        return response.json()["results"]

    def told(self):
        return [(item["type"], item["data"]) for item in self.new()]

    def refusal(self):
        """The error's code. The reader then goes on as the error says."""
        error = self.get(after=self.cursor).json()["error"]
        self.cursor = error["next"]
        return error["code"]


@pytest.fixture
def new_reader(db):
    return Reader


@pytest.fixture
def reader(new_reader):
    return new_reader()
